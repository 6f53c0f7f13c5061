package flightdeck;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A method's Code attribute, to which instructions can be prepended. Branches are relative, so only the offsets in the
 * attribute's tables have to be shifted.
 */
final class Code {
    /** The size is a multiple of four, which keeps switches aligned. The unused bytes are nop instructions. */
    static final int PREFIX = 8;

    private static final int MAX_LENGTH = 0xFFFF;
    private static final int SAME_WITH_ITEM = 64;
    private static final int SHORT_FRAMES = 128;
    private static final int SAME_WITH_ITEM_EXTENDED = 247;
    private static final int SAME_EXTENDED = 251;
    private static final int FULL = 255;
    private static final int OBJECT = 7;
    private static final int UNINITIALIZED = 8;

    final List<ClassFile.Attribute> attributes;
    final byte[] instructions;
    private final int maxStack;
    private final int maxLocals;
    private final byte[] handlers;

    Code(byte[] data) {
        ByteBuffer in = ByteBuffer.wrap(data);
        maxStack = in.getChar();
        maxLocals = in.getChar();
        instructions = new byte[in.getInt()];
        handlers = new byte[8 * in.get(instructions).getChar()];
        attributes = ClassFile.readAttributes(in.get(handlers));
    }

    static void prepend(ClassFile file, ClassFile.Method method, ByteBuffer prefix) throws IOException {
        ClassFile.Attribute attribute = file.find(method.attributes, "Code");
        Code code = new Code(attribute.data);
        if (code.instructions.length + PREFIX > MAX_LENGTH) {
            return;
        }
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(data);
        out.writeShort(Math.max(code.maxStack, 1));
        out.writeShort(code.maxLocals);
        out.writeInt(PREFIX + code.instructions.length);
        out.write(prefix.array());
        out.write(code.instructions);
        out.writeShort(code.handlers.length / 8);
        for (int at = 0; at < code.handlers.length; at += 2) {
            if (at % 8 != 6) { // the fourth number of each entry is a type, not an offset
                shift(ByteBuffer.wrap(code.handlers), at);
            }
        }
        out.write(code.handlers);
        ClassFile.writeAttributes(out, code.shiftedTables(file));
        attribute.data = data.toByteArray();
    }

    private static void shift(ByteBuffer table, int at) {
        table.putChar(at, (char) (table.getChar(at) + PREFIX));
    }

    /** Shifts the offsets in the known tables. Tables of other kinds, such as annotations on types, are dropped. */
    private List<ClassFile.Attribute> shiftedTables(ClassFile file) throws IOException {
        ClassFile.Attribute frames = file.find(attributes, "StackMapTable");
        // The prefix counts as part of the first line. The exception is a loop that jumps back to that line: the line
        // must then start after the prefix, so that a breakpoint on it is hit in each round.
        boolean loopsToStart = frames != null && frames.data.length > 2 && firstOffset(ByteBuffer.wrap(frames.data)) == 0;
        List<ClassFile.Attribute> kept = new ArrayList<>();
        for (ClassFile.Attribute attribute : attributes) {
            ByteBuffer table = ByteBuffer.wrap(attribute.data);
            String name = file.text(attribute.name);
            if (attribute == frames) {
                attribute.data = shiftedFrames(table);
            } else if (name.equals("LineNumberTable")) {
                for (int at = 2; at < table.limit(); at += 4) {
                    if (table.getChar(at) != 0 || loopsToStart) {
                        shift(table, at);
                    }
                }
            } else if (name.equals("LocalVariableTable") || name.equals("LocalVariableTypeTable")) {
                for (int at = 2; at < table.limit(); at += 10) {
                    shift(table, table.getChar(at) == 0 ? at + 2 : at);
                }
            } else {
                continue;
            }
            kept.add(attribute);
        }
        return kept;
    }

    private static int firstOffset(ByteBuffer frames) {
        int type = frames.get(2) & 0xFF;
        return type < SHORT_FRAMES ? type % SAME_WITH_ITEM : frames.getChar(3);
    }

    /**
     * Shifts a stack map. Each frame's offset is relative to the frame before, so only the first frame's offset changes,
     * along with any offset that refers to a "new" instruction.
     */
    private static byte[] shiftedFrames(ByteBuffer frames) {
        int count = frames.getChar();
        if (count == 0) {
            return frames.array();
        }
        for (int i = 0; i < count; i++) {
            int type = frames.get() & 0xFF;
            ClassFile.skip(frames, type >= SAME_WITH_ITEM_EXTENDED ? 2 : 0);
            if (type == FULL) {
                shiftItems(frames, frames.getChar());
                shiftItems(frames, frames.getChar());
            } else if (type > SAME_EXTENDED) {
                shiftItems(frames, type - SAME_EXTENDED);
            } else if (type >= SAME_WITH_ITEM && type <= SAME_WITH_ITEM_EXTENDED) {
                shiftItems(frames, 1);
            }
        }
        int type = frames.get(2) & 0xFF;
        int rest = type < SHORT_FRAMES ? 3 : 5;
        int extended = type >= SHORT_FRAMES ? type : type < SAME_WITH_ITEM ? SAME_EXTENDED : SAME_WITH_ITEM_EXTENDED;
        return ByteBuffer.allocate(frames.limit() - rest + 5).putChar((char) count).put((byte) extended).putChar((char) (firstOffset(frames) + PREFIX))
            .put(frames.array(), rest, frames.limit() - rest).array();
    }

    private static void shiftItems(ByteBuffer frames, int count) {
        for (int i = 0; i < count; i++) {
            int tag = frames.get();
            if (tag == UNINITIALIZED) {
                shift(frames, frames.position());
            }
            ClassFile.skip(frames, tag == OBJECT || tag == UNINITIALIZED ? 2 : 0);
        }
    }
}

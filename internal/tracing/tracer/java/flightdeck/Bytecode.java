package flightdeck;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The three changes that the agent makes to methods. None adds a branch, so no stack map has to be computed. */
final class Bytecode {
    private static final String HOOKS = "flightdeck/Hooks";
    private static final int FIRST_WITH_HANDLES = 51;
    private static final int INVOKE_SPECIAL_HANDLE = 7;
    private static final byte BIPUSH = 0x10;
    private static final byte LDC_W = 0x13;
    private static final byte ALOAD = 0x19;
    private static final byte ASTORE = 0x3A;
    private static final byte AASTORE = 0x53;
    private static final byte DUP = 0x59;
    private static final byte ARETURN = (byte) 0xB0;
    private static final byte RETURN = (byte) 0xB1;
    private static final byte GETSTATIC = (byte) 0xB2;
    private static final byte GETFIELD = (byte) 0xB4;
    private static final byte INVOKESTATIC = (byte) 0xB8;
    private static final byte ANEWARRAY = (byte) 0xBD;
    private static final byte CHECKCAST = (byte) 0xC0;

    private Bytecode() {
    }

    /** Makes a method tell Hooks.enter that it has been entered. */
    static void probe(ClassFile file, ClassFile.Method method, String site) throws IOException {
        int enter = file.method(file.type(HOOKS), "enter", "(Ljava/lang/String;)V");
        Code.prepend(file, method, ByteBuffer.allocate(Code.PREFIX).put(LDC_W).putChar((char) file.string(site)).put(INVOKESTATIC).putChar((char) enter));
    }

    /** Makes a method pass its second local through Hooks.carry. */
    static void carry(ClassFile file, ClassFile.Method method, String type) throws IOException {
        int carry = file.method(file.type(HOOKS), "carry", "(" + type + ")" + type);
        ByteBuffer prefix = ByteBuffer.allocate(Code.PREFIX).put(ALOAD).put((byte) 1).put(INVOKESTATIC).putChar((char) carry).put(ASTORE).put((byte) 1);
        Code.prepend(file, method, prefix);
    }

    static int firstLine(ClassFile file, ClassFile.Method method) throws IOException {
        ClassFile.Attribute code = file.find(method.attributes, "Code");
        ClassFile.Attribute lines = code == null ? null : file.find(new Code(code.data).attributes, "LineNumberTable");
        return lines == null || lines.data.length < 6 ? 0 : ByteBuffer.wrap(lines.data).getChar(4);
    }

    /** Whether a method is a plain getter, which only returns the field that it is named after. */
    static boolean isProperty(ClassFile file, ClassFile.Method method) throws IOException {
        byte[] code = new Code(file.find(method.attributes, "Code").data).instructions;
        int read = code.length - 4; // before the field's index and the return
        return (read == 0 && code[0] == GETSTATIC || read == 1 && code[1] == GETFIELD)
            && method.name.toLowerCase(Locale.ROOT).endsWith(file.memberName(ByteBuffer.wrap(code).getChar(read + 1)).toLowerCase(Locale.ROOT));
    }

    /**
     * Moves an instance method's code to a new method, and makes the original call Hooks.around instead. The method must
     * take only objects, and return an object or nothing.
     */
    static void wrap(ClassFile file, ClassFile.Method method, String kind) throws IOException {
        ClassFile.Attribute code = file.find(method.attributes, "Code");
        if (code == null || file.version < FIRST_WITH_HANDLES || (method.access & (ClassFile.STATIC | ClassFile.BRIDGE)) != 0) {
            return;
        }
        ClassFile.Method moved = new ClassFile.Method();
        moved.access = ClassFile.PRIVATE | ClassFile.SYNTHETIC | method.access & ClassFile.SYNCHRONIZED;
        moved.nameIndex = file.utf8(method.name + "$traced");
        moved.descriptorIndex = method.descriptorIndex;
        moved.attributes = new ArrayList<>(List.of(new ClassFile.Attribute(code.name, code.data)));
        file.add(moved);

        int closing = method.descriptor.indexOf(')');
        int locals = method.descriptor.substring(0, closing).split(";", -1).length;
        ByteBuffer body = ByteBuffer.allocate(128);
        body.put(LDC_W).putChar((char) file.string(kind));
        body.put(LDC_W).putChar((char) file.handle(INVOKE_SPECIAL_HANDLE, file.method(file.thisClass, method.name + "$traced", method.descriptor)));
        body.put(BIPUSH).put((byte) locals).put(ANEWARRAY).putChar((char) file.type("java/lang/Object"));
        for (byte local = 0; local < locals; local++) {
            body.put(DUP).put(BIPUSH).put(local).put(ALOAD).put(local).put(AASTORE);
        }
        String around = "(Ljava/lang/String;Ljava/lang/invoke/MethodHandle;[Ljava/lang/Object;)Ljava/lang/Object;";
        body.put(INVOKESTATIC).putChar((char) file.method(file.type(HOOKS), "around", around));
        if (method.descriptor.endsWith("V")) {
            body.put(RETURN);
        } else {
            body.put(CHECKCAST).putChar((char) file.type(method.descriptor.substring(closing + 2, method.descriptor.length() - 1))).put(ARETURN);
        }
        ByteArrayOutputStream attribute = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(attribute);
        out.writeShort(6); // the deepest that the stack gets
        out.writeShort(locals);
        out.writeInt(body.position());
        out.write(body.array(), 0, body.position());
        out.writeInt(0); // no handlers, and no attributes
        code.data = attribute.toByteArray();
    }
}

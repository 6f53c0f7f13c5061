package flightdeck;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A class file, open for adding constants and changing methods. The rest is copied as it is. */
final class ClassFile {
    static final int PRIVATE = 0x2;
    static final int STATIC = 0x8;
    static final int SYNCHRONIZED = 0x20;
    static final int BRIDGE = 0x40;
    static final int SYNTHETIC = 0x1000;

    private static final int POOL_START = 10;
    private static final int MAX_CONSTANTS = 0xFFFF;
    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int STRING = 8;
    private static final int METHOD = 10;
    private static final int NAME_AND_TYPE = 12;
    private static final int HANDLE = 15;
    /** The size of a constant after its tag, by tag. */
    private static final int[] SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    final int version;
    final int thisClass;

    private final byte[] bytes;
    private final int[] offsets;
    private final int poolEnd;
    private final int methodsStart;
    private final int methodsEnd;
    private final List<Method> methods = new ArrayList<>();
    private final List<Attribute> attributes;
    private final ByteArrayOutputStream added = new ByteArrayOutputStream();
    private final DataOutputStream pool = new DataOutputStream(added);
    private int constants;

    static final class Attribute {
        final int name;
        byte[] data;

        Attribute(int name, byte[] data) {
            this.name = name;
            this.data = data;
        }
    }

    static final class Method {
        int access;
        int nameIndex;
        int descriptorIndex;
        String name;
        String descriptor;
        List<Attribute> attributes;
    }

    ClassFile(byte[] bytes) throws IOException {
        this.bytes = bytes;
        ByteBuffer in = ByteBuffer.wrap(bytes);
        version = in.position(POOL_START - 4).getChar();
        constants = in.getChar();
        offsets = new int[constants];
        for (int i = 1; i < constants; i++) {
            int tag = in.get();
            offsets[i] = in.position();
            skip(in, tag == UTF8 ? in.getChar() : SIZES[tag]);
            i += tag == LONG || tag == DOUBLE ? 1 : 0;
        }
        poolEnd = in.position();
        thisClass = in.getChar(poolEnd + 2);
        skip(in, 6);
        skip(in, 2 * in.getChar());
        for (int fields = in.getChar(); fields > 0; fields--) {
            skip(in, 6);
            readAttributes(in);
        }
        methodsStart = in.position();
        for (int count = in.getChar(); count > 0; count--) {
            methods.add(readMethod(in));
        }
        methodsEnd = in.position();
        attributes = readAttributes(in);
    }

    static void skip(ByteBuffer in, int count) {
        in.position(in.position() + count);
    }

    private Method readMethod(ByteBuffer in) throws IOException {
        Method method = new Method();
        method.access = in.getChar();
        method.nameIndex = in.getChar();
        method.descriptorIndex = in.getChar();
        method.name = text(method.nameIndex);
        method.descriptor = text(method.descriptorIndex);
        method.attributes = readAttributes(in);
        return method;
    }

    static List<Attribute> readAttributes(ByteBuffer in) {
        List<Attribute> read = new ArrayList<>();
        for (int count = in.getChar(); count > 0; count--) {
            Attribute attribute = new Attribute(in.getChar(), new byte[in.getInt()]);
            in.get(attribute.data);
            read.add(attribute);
        }
        return read;
    }

    static void writeAttributes(DataOutputStream out, List<Attribute> written) throws IOException {
        out.writeShort(written.size());
        for (Attribute attribute : written) {
            out.writeShort(attribute.name);
            out.writeInt(attribute.data.length);
            out.write(attribute.data);
        }
    }

    /** Reads a constant that the class came with. */
    String text(int index) throws IOException {
        return new DataInputStream(new ByteArrayInputStream(bytes, offsets[index], bytes.length)).readUTF();
    }

    String memberName(int reference) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        return text(in.getChar(offsets[in.getChar(offsets[reference] + 2)]));
    }

    Attribute find(List<Attribute> among, String name) throws IOException {
        for (Attribute attribute : among) {
            if (text(attribute.name).equals(name)) {
                return attribute;
            }
        }
        return null;
    }

    String sourceFile() throws IOException {
        Attribute source = find(attributes, "SourceFile");
        return source == null ? "" : text(ByteBuffer.wrap(source.data).getChar());
    }

    List<Method> methods() {
        return new ArrayList<>(methods);
    }

    void add(Method method) {
        methods.add(method);
    }

    int utf8(String text) throws IOException {
        pool.writeByte(UTF8);
        pool.writeUTF(text);
        return constants++;
    }

    private int constant(int tag, int... indexes) throws IOException {
        pool.writeByte(tag);
        for (int index : indexes) {
            pool.writeShort(index);
        }
        return constants++;
    }

    int string(String text) throws IOException {
        return constant(STRING, utf8(text));
    }

    int type(String name) throws IOException {
        return constant(CLASS, utf8(name));
    }

    int method(int owner, String name, String descriptor) throws IOException {
        return constant(METHOD, owner, constant(NAME_AND_TYPE, utf8(name), utf8(descriptor)));
    }

    int handle(int kind, int method) throws IOException {
        pool.writeByte(HANDLE);
        pool.writeByte(kind);
        pool.writeShort(method);
        return constants++;
    }

    byte[] toBytes() throws IOException {
        if (constants > MAX_CONSTANTS) {
            throw new IOException("the class has no room for more constants");
        }
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(whole);
        out.write(bytes, 0, POOL_START - 2);
        out.writeShort(constants);
        out.write(bytes, POOL_START, poolEnd - POOL_START);
        added.writeTo(out);
        out.write(bytes, poolEnd, methodsStart - poolEnd);
        out.writeShort(methods.size());
        for (Method method : methods) {
            out.writeShort(method.access);
            out.writeShort(method.nameIndex);
            out.writeShort(method.descriptorIndex);
            writeAttributes(out, method.attributes);
        }
        out.write(Arrays.copyOfRange(bytes, methodsEnd, bytes.length));
        return whole.toByteArray();
    }
}

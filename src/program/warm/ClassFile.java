package grader;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** As much of a class file as it takes to see what the class uses, and to redirect some of that. */
final class ClassFile {
    // The tags of the constant pool.
    private static final int TEXT = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int FIELD = 9;
    private static final int INTERFACE_METHOD = 11;
    /** The size of each kind of constant but text, after its tag. */
    private static final int[] SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private static final int POOL_COUNT_AT = 8;

    /** A field or method that the class refers to. */
    final class Member {
        final String owner;
        final String name;
        final String type;
        private final int at;

        Member(int at) {
            this.at = at;
            int nameAndType = offsets[number(at + 3)];
            owner = className(number(at + 1));
            name = text(number(nameAndType + 1));
            type = text(number(nameAndType + 3));
        }

        /** Makes it the member of the same name in {@link SharedJvm}. */
        void redirect() throws IOException {
            put(at + 1, addHooksClass());
        }
    }

    final List<Member> members = new ArrayList<>();
    /** The names of its own methods, each followed by its type. */
    final List<String> methods = new ArrayList<>();
    final String superclass;

    private final byte[] bytes;
    private final int[] offsets;
    private final int poolEnd;
    private final ByteArrayOutputStream newConstants = new ByteArrayOutputStream();

    ClassFile(byte[] bytes) {
        this.bytes = bytes;
        offsets = new int[number(POOL_COUNT_AT)];
        int at = POOL_COUNT_AT + 2;
        for (int index = 1; index < offsets.length; index++) {
            int tag = bytes[at];
            offsets[index] = at;
            at += 1 + (tag == TEXT ? 2 + number(at + 1) : SIZES[tag]);
            if (tag == LONG || tag == DOUBLE) {
                index++;
            }
        }
        poolEnd = at;
        for (int offset : offsets) {
            if (offset > 0 && bytes[offset] >= FIELD && bytes[offset] <= INTERFACE_METHOD) {
                members.add(new Member(offset));
            }
        }
        superclass = className(number(poolEnd + 4));
        int fieldsStart = poolEnd + 8 + 2 * number(poolEnd + 6);
        int methodsStart = readDeclarations(fieldsStart, new ArrayList<String>());
        readDeclarations(methodsStart, methods);
    }

    byte[] toBytes() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(bytes, 0, poolEnd);
        newConstants.writeTo(out);
        out.write(bytes, poolEnd, bytes.length - poolEnd);
        return out.toByteArray();
    }

    /** Reads a table of fields or methods, and gives the offset after it. */
    private int readDeclarations(int start, List<String> found) {
        int at = start + 2;
        for (int left = number(start); left > 0; left--) {
            found.add(text(number(at + 2)).concat(text(number(at + 4))));
            int attributes = number(at + 6);
            for (at += 8; attributes > 0; attributes--) {
                at += 6 + (number(at + 2) << 16 | number(at + 4));
            }
        }
        return at;
    }

    private int addHooksClass() throws IOException {
        int name = addText("grader/SharedJvm");
        int index = addConstant(CLASS);
        new DataOutputStream(newConstants).writeShort(name);
        return index;
    }

    private int addText(String text) throws IOException {
        int index = addConstant(TEXT);
        new DataOutputStream(newConstants).writeUTF(text);
        return index;
    }

    private int addConstant(int tag) throws IOException {
        int index = number(POOL_COUNT_AT);
        if (index == 0xFFFF) {
            throw new IOException("the constant pool is full");
        }
        put(POOL_COUNT_AT, index + 1);
        newConstants.write(tag);
        return index;
    }

    private String className(int index) {
        return text(number(offsets[index] + 1));
    }

    private String text(int index) {
        return new String(bytes, offsets[index] + 3, number(offsets[index] + 1), StandardCharsets.UTF_8);
    }

    private int number(int at) {
        return (bytes[at] & 0xFF) << 8 | bytes[at + 1] & 0xFF;
    }

    private void put(int at, int value) {
        bytes[at] = (byte) (value >> 8);
        bytes[at + 1] = (byte) value;
    }
}

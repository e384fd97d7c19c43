package grader;

import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;

/** A program's classes: each is read and screened once, and defined anew for every case. */
final class Classes {
    private static final byte[] ABSENT = new byte[0];

    final String mainClass;
    private final File folder;
    /** Kotlin's compiler makes a jar, and puts Kotlin's library in it. */
    private final JarFile jar;
    private final Map<String, byte[]> screened = new HashMap<>();
    private final Screen screen = new Screen(this);
    private final ClassLoader library = new Loader(ClassLoader.getSystemClassLoader().getParent(), true);

    Classes(String path, String mainClass) throws IOException {
        folder = new File(path);
        jar = mainClass == null ? new JarFile(path) : null;
        this.mainClass = jar == null ? mainClass : jar.getManifest().getMainAttributes().getValue("Main-Class");
    }

    ClassLoader newLoader() {
        return new Loader(library, false);
    }

    /** Whether a class, named with slashes, is in Kotlin's library. No source may claim that package. */
    boolean isKotlin(String name) {
        return jar != null && name.startsWith("kotlin/");
    }

    boolean has(String name) {
        String file = name.concat(".class");
        return jar == null ? new File(folder, file).isFile() : jar.getEntry(file) != null;
    }

    private synchronized byte[] find(String name) throws IOException {
        byte[] bytes = screened.get(name);
        if (bytes == null) {
            bytes = has(name) ? read(name.concat(".class")) : ABSENT;
            if (bytes != ABSENT && !isKotlin(name)) {
                bytes = screen.admit(new ClassFile(bytes));
            }
            screened.put(name, bytes);
        }
        return bytes;
    }

    private byte[] read(String name) throws IOException {
        File file = new File(folder, name);
        ZipEntry entry = jar == null ? null : jar.getEntry(name);
        byte[] bytes = new byte[(int) (entry == null ? file.length() : entry.getSize())];
        try (InputStream stream = entry == null ? new FileInputStream(file) : jar.getInputStream(entry)) {
            new DataInputStream(stream).readFully(bytes);
        }
        return bytes;
    }

    private final class Loader extends ClassLoader {
        /** It serves every case, and so has only the parts of Kotlin's library that keep no state. */
        private final boolean isShared;

        Loader(ClassLoader parent, boolean isShared) {
            super(parent);
            this.isShared = isShared;
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.equals(SharedJvm.class.getName())) {
                return SharedJvm.class;
            }
            Class<?> known = findLoadedClass(name);
            if (known != null) {
                return known;
            }
            String path = name.replace('.', '/');
            boolean belongsToAll = isKotlin(path) && !path.startsWith("kotlin/io/");
            try {
                byte[] bytes = belongsToAll == isShared && !path.startsWith("java/") ? find(path) : ABSENT;
                if (bytes == ABSENT) {
                    return getParent().loadClass(name);
                }
                Class<?> defined = defineClass(name, bytes, 0, bytes.length);
                // Linking a lambda that names the class would do this, and pass for the program.
                int before = SharedJvm.hashCount();
                defined.hashCode();
                SharedJvm.excuseHashesSince(before);
                return defined;
            } catch (IOException | RuntimeException failure) {
                SharedJvm.giveUp();
                throw new ClassNotFoundException(name, failure);
            }
        }
    }
}

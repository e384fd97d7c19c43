package grader;

import java.io.IOException;

/**
 * Admits only classes that can neither tell a shared JVM from their own nor leave a trace in it.
 *
 * <p>What is not listed here, such as reflection, files or a shutdown hook, ends the JVM before the
 * class is defined. Each list is of words between spaces.
 */
final class Screen {
    /** Every class directly in these packages, but for {@link #REFUSED_CLASSES}. */
    private static final String PACKAGES = " java/math java/nio/charset java/text java/time java/util"
            + " java/util/concurrent/atomic java/util/function java/util/regex java/util/stream ";
    private static final String REFUSED_CLASSES = " Currency IdentityHashMap ListResourceBundle"
            + " PropertyResourceBundle ResourceBundle ServiceLoader StreamSupport Timer WeakHashMap ";

    private static final String LANG = " Appendable AutoCloseable Boolean Byte CharSequence Character"
            + " Comparable Double Enum Float Integer Iterable Long Math Number Object Record Runnable Short"
            + " StrictMath String StringBuffer StringBuilder Throwable ";
    private static final String IO = " BufferedInputStream BufferedOutputStream BufferedReader BufferedWriter"
            + " ByteArrayInputStream ByteArrayOutputStream Closeable DataInputStream DataOutputStream Flushable"
            + " InputStream InputStreamReader LineNumberReader OutputStream OutputStreamWriter PrintStream"
            + " PrintWriter PushbackInputStream PushbackReader Reader StreamTokenizer StringReader StringWriter"
            + " Writer ";
    /** A class that stands in for a pair, and what compilers call for lambdas, strings and records. */
    private static final String OTHERS = " java/awt/Point java/lang/invoke/LambdaMetafactory"
            + " java/lang/invoke/StringConcatFactory java/lang/runtime/ObjectMethods"
            + " java/lang/runtime/SwitchBootstraps ";

    private static final String OF_SYSTEM =
            " arraycopy currentTimeMillis err exit getProperty in lineSeparator nanoTime out setErr setIn setOut ";
    private static final String OF_THREAD = " <init> join run sleep start ";
    private static final String OF_CLASS = " desiredAssertionStatus getName getSimpleName ";
    /** Refused whatever their class, since a subclass would hide it. */
    private static final String REFUSED_NAMES = " activeCount currentThread enumerate getAllStackTraces"
            + " getStackTrace getThreadGroup intern ofPlatform ofVirtual setDaemon setDefault"
            + " setDefaultUncaughtExceptionHandler setPriority setUncaughtExceptionHandler startVirtualThread ";
    /** Given a string, their constructors open a file. */
    private static final String PRINTERS = " Formatter PrintStream PrintWriter ";

    /** With their subpackages. */
    private static final String KOTLIN_PACKAGES =
            " collections comparisons coroutines enums jdk7 jvm math properties random ranges sequences text ";
    private static final String KOTLIN_IO = " ByteStreamsKt CloseableKt ConsoleKt TextStreamsKt ";

    private final Classes classes;
    private boolean hasEnum;
    private boolean hasHashTable;

    Screen(Classes classes) {
        this.classes = classes;
    }

    /** The class as it is to be defined. */
    byte[] admit(ClassFile file) throws IOException {
        for (ClassFile.Member member : file.members) {
            if (!isAllowed(member)) {
                SharedJvm.giveUp();
            }
            if (member.owner.equals("java/lang/System") && member.name.equals("exit")) {
                member.redirect();
            }
            hasHashTable |= member.owner.contains("Hash") || member.owner.endsWith("/Collectors");
        }
        hasEnum |= file.superclass.equals("java/lang/Enum");
        // An enum's hash code is its identity's, and cannot be replaced.
        if (hasEnum && hasHashTable || file.methods.contains("finalize()V")) {
            SharedJvm.giveUp();
        }
        boolean inheritsIdentity = file.superclass.equals("java/lang/Object") && !file.isInterface;
        if (inheritsIdentity && !file.methods.contains("hashCode()I")) {
            file.addHashCode();
        }
        return file.toBytes();
    }

    private boolean isAllowed(ClassFile.Member member) {
        String owner = member.owner;
        int slash = owner.lastIndexOf('/');
        String folder = owner.substring(0, Math.max(slash, 0));
        int dollar = owner.indexOf('$', slash + 1);
        String name = owner.substring(slash + 1, dollar < 0 ? owner.length() : dollar);
        if (lists(REFUSED_NAMES, member.name) || member.name.startsWith("parallel")) {
            return false;
        }
        if (classes.isKotlin(owner)) {
            return folder.equals("kotlin")
                    || folder.equals("kotlin/io") && lists(KOTLIN_IO, name)
                    || lists(KOTLIN_PACKAGES, owner.split("/")[1]);
        }
        if (!owner.startsWith("java/")) {
            return owner.startsWith("[") || !folder.equals("grader") && classes.has(owner);
        }
        if (lists(PRINTERS, name) && member.name.equals("<init>") && member.type.startsWith("(Ljava/lang/String;")) {
            return false;
        }
        boolean isThrown = name.endsWith("Exception") || name.endsWith("Error");
        if (folder.equals("java/lang")) {
            return isThrown
                    || lists(LANG, name)
                    || name.equals("System") && lists(OF_SYSTEM, member.name)
                    || name.equals("Thread") && lists(OF_THREAD, member.name)
                    || name.equals("Class") && lists(OF_CLASS, member.name);
        }
        if (folder.equals("java/io")) {
            return isThrown || lists(IO, name);
        }
        return lists(PACKAGES, folder) && !lists(REFUSED_CLASSES, name) || lists(OTHERS, owner);
    }

    private static boolean lists(String words, String word) {
        return words.contains(" ".concat(word).concat(" "));
    }
}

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
    private static final String REFUSED_NAMES = " getStackTrace intern setDefault ";
    /** Given a string, their constructors open a file. */
    private static final String PRINTERS = " Formatter PrintStream PrintWriter ";

    /** With their subpackages. */
    private static final String KOTLIN_PACKAGES =
            " collections comparisons coroutines enums jdk7 jvm math properties random ranges sequences text ";
    private static final String KOTLIN_IO = " ByteStreamsKt CloseableKt ConsoleKt TextStreamsKt ";

    private final Classes classes;
    private boolean hasLastingObject;
    private boolean hashes;

    Screen(Classes classes) {
        this.classes = classes;
    }

    /** The class as it is to be defined. */
    byte[] admit(ClassFile file) throws IOException {
        for (ClassFile.Member member : file.members) {
            if (!isAllowed(member)) {
                SharedJvm.giveUp();
            }
            if (member.owner.equals("java/lang/System") && member.name.equals("exit")
                    || member.owner.endsWith("/LambdaMetafactory") && member.name.equals("metafactory")) {
                member.redirect();
            }
            hashes |= member.owner.concat(member.type).contains("Hash")
                    || member.owner.endsWith("/Collectors")
                    || member.name.equals("hashCode");
            hasLastingObject |= givesLastingObject(member);
        }
        // A subclass has all of a thread's methods, under a name that is not screened.
        boolean isThread = file.superclass.equals("java/lang/Thread");
        if (hasLastingObject && hashes || isThread || file.methods.contains("finalize()V")) {
            SharedJvm.giveUp();
        }
        return file.toBytes();
    }

    /**
     * Whether it shows that the program handles a class or a library's enum. Those may have their
     * identity hashes already, so that {@link SharedJvm} would not notice the use of one.
     */
    private static boolean givesLastingObject(ClassFile.Member member) {
        if (member.owner.equals("java/lang/Class")) {
            return member.name.endsWith("Name");
        }
        String type = member.type.substring(member.type.indexOf(')') + 1).replace("[", "");
        if (!type.startsWith("Ljava/")) {
            return false;
        }
        try {
            return Class.forName(type.substring(1, type.length() - 1).replace('/', '.'), false, null).isEnum();
        } catch (ClassNotFoundException absent) {
            return false;
        }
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
        // A thread with no name of its own gets the JVM's count of threads.
        if (name.equals("Thread") && member.name.equals("<init>") && !member.type.contains("/String;")) {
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

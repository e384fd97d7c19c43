package grader;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.invoke.CallSite;
import java.lang.invoke.LambdaConversionException;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.Charset;

/**
 * Runs one program on case after case, each with a new class loader and new standard streams.
 *
 * <p>The arguments are the program's folder or jar and, for a folder, its main class. Stdin is a
 * socket, whose messages {@code process/server/warm.rs} describes. The source is Java 8, and has
 * no lambda or string concatenation, since the first use of either slows the start.
 */
public final class SharedJvm {
    /** The most that a case may print to either stream. */
    private static final int MAX_OUTPUT = 1 << 20;

    /** Each would be a system call in a cold run, and enough of them would pass its time limit. */
    private static final int MAX_WRITES = 5000;

    /** How long a thread may take to end after an exit. */
    private static final int EXIT_MILLISECONDS = 50;

    private static volatile Case current;

    /** How many of the identity hashes that the JVM has given out were not for the program. */
    private static int excusedHashes;

    private SharedJvm() {}

    public static void main(String[] args) {
        try {
            serve(new Classes(args[0], args.length > 1 ? args[1] : null));
        } catch (IOException | InterruptedException | RuntimeException | Error failure) {
            giveUp();
        }
    }

    private static void serve(Classes classes) throws IOException, InterruptedException {
        DataInputStream requests = new DataInputStream(new FileInputStream(FileDescriptor.in));
        DataOutputStream replies =
                new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.in)));
        // Only HotSpot takes identity hashes from a counter.
        if (hashCount() != hashCount()) {
            giveUp();
        }
        while (true) {
            byte[] input = new byte[requests.readInt()];
            requests.readFully(input);
            Case run = new Case(classes);
            boolean isClean = run.judge(input);
            if (isClean && run.usedHashes) {
                // Parts of the library take some when they are first used, and so not a second time.
                run = new Case(classes);
                isClean = run.judge(input) && !run.usedHashes;
            }
            for (long number : new long[] {isClean ? 0 : 1, 0, 0, run.stdout.size(), run.stderr.size()}) {
                replies.writeLong(number);
            }
            run.stdout.writeTo(replies);
            run.stderr.writeTo(replies);
            replies.flush();
        }
    }

    /** Ends the JVM, which leaves the case to a cold run. */
    static void giveUp() {
        Runtime.getRuntime().halt(1);
    }

    /** Stands for {@code System.exit}. The thread unwinds, unheard, so that it keeps no lock. */
    public static void exit(int status) {
        current.exit(status);
        throw new Error("exit");
    }

    /** Stands for the method that links a lambda, which takes identity hashes for itself. */
    public static CallSite metafactory(
            MethodHandles.Lookup caller,
            String name,
            MethodType factory,
            MethodType erased,
            MethodHandle body,
            MethodType exact)
            throws LambdaConversionException {
        int before = hashCount();
        CallSite site = LambdaMetafactory.metafactory(caller, name, factory, erased, body, exact);
        excuseHashesSince(before);
        return site;
    }

    /**
     * Counts the identity hashes that a program may have seen. Their values, and so the order of a
     * hash table that has arrays or enums for keys, depend on all that the JVM has done before.
     */
    static synchronized int hashCount() {
        return new Object().hashCode() - ++excusedHashes;
    }

    static synchronized void excuseHashesSince(int count) {
        int taken = hashCount() - count;
        excusedHashes += taken;
    }

    /** One case, and the group of its threads. */
    private static final class Case extends ThreadGroup implements Runnable {
        final Output stdout = new Output();
        final Output stderr = new Output();
        private final Classes classes;
        /** It may have depended on an identity hash. */
        boolean usedHashes;
        private int hashesAtStart;
        volatile Thread exited;
        private volatile boolean failed;

        Case(Classes classes) {
            super("main");
            this.classes = classes;
        }

        /** Whether the program ended as one does that exits with 0 and has nothing left to flush. */
        boolean judge(byte[] input) throws IOException, InterruptedException {
            PrintStream out = stdout.printer("stdout.encoding");
            PrintStream err = stderr.printer("stderr.encoding");
            System.setIn(new BufferedInputStream(new Input(input)));
            System.setOut(out);
            System.setErr(err);
            current = this;
            new Thread(this, this, "main").start();
            Thread[] alive = new Thread[1];
            while (enumerate(alive) > 0) {
                boolean hadExited = exited != null;
                alive[0].join(EXIT_MILLISECONDS);
                // A real exit would have stopped it at some unknown point.
                if (hadExited && alive[0].isAlive()) {
                    giveUp();
                }
            }
            usedHashes = hashCount() != hashesAtStart;
            int printed = stdout.size() + stderr.size();
            out.flush();
            err.flush();
            return !failed && printed == stdout.size() + stderr.size();
        }

        synchronized void exit(int status) {
            if (status != 0 || exited != null) {
                giveUp();
            }
            exited = Thread.currentThread();
        }

        @Override
        public void run() {
            try {
                ClassLoader loader = classes.newLoader();
                Thread.currentThread().setContextClassLoader(loader);
                Method main = Class.forName(classes.mainClass, false, loader).getMethod("main", String[].class);
                if (!Modifier.isStatic(main.getModifiers()) || main.getReturnType() != void.class) {
                    giveUp();
                }
                main.setAccessible(true);
                hashesAtStart = hashCount();
                main.invoke(null, (Object) new String[0]);
            } catch (ReflectiveOperationException | RuntimeException | Error failure) {
                uncaughtException(Thread.currentThread(), failure);
            }
        }

        @Override
        public void uncaughtException(Thread thread, Throwable failure) {
            if (thread != exited) {
                failed = true;
            }
        }
    }

    private static final class Input extends ByteArrayInputStream {
        Input(byte[] bytes) {
            super(bytes);
        }

        /** A file lets its reader skip past the end. */
        @Override
        public synchronized long skip(long count) {
            if (count > available()) {
                giveUp();
            }
            return super.skip(count);
        }
    }

    private static final class Output extends ByteArrayOutputStream {
        private int writes;

        /** Made as the JVM makes {@code System.out}. */
        PrintStream printer(String encodingProperty) throws IOException {
            String encoding = System.getProperty(encodingProperty, Charset.defaultCharset().name());
            return new PrintStream(new BufferedOutputStream(this), true, encoding);
        }

        @Override
        public synchronized void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public synchronized void write(byte[] bytes, int start, int length) {
            Thread exited = current.exited;
            if (exited == Thread.currentThread()) {
                return;
            }
            // After an exit, whether another thread's text gets out is a matter of chance.
            if (exited != null || ++writes > MAX_WRITES || length > MAX_OUTPUT - size()) {
                giveUp();
            }
            super.write(bytes, start, length);
        }
    }
}

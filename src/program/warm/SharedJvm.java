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
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.Charset;
import java.util.concurrent.Semaphore;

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

    private static volatile Case current;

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
        while (true) {
            byte[] input = new byte[requests.readInt()];
            requests.readFully(input);
            Case run = new Case(classes);
            current = run;
            boolean isClean = run.judge(input);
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

    /** Stands for {@code System.exit}. The thread stops for good, so no {@code finally} runs. */
    public static void exit(int status) {
        current.exit(status);
        new Semaphore(0).acquireUninterruptibly();
    }

    /** Stands for {@code Object.hashCode}, whose values depend on what the JVM has done before. */
    public static int identityHash() {
        giveUp();
        return 0;
    }

    /** One case, and the group of its threads. */
    private static final class Case extends ThreadGroup implements Runnable {
        final Output stdout = new Output();
        final Output stderr = new Output();
        private final Classes classes;
        /** Released when the first thread is done, and when any calls exit. */
        private final Semaphore events = new Semaphore(0);
        private volatile Thread exited;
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
            Thread first = new Thread(this, this, "main");
            first.start();
            events.acquire();
            for (Thread other = otherThread(); other != null; other = otherThread()) {
                // A real exit would have stopped it at some unknown point.
                if (exited != null) {
                    other.join(2);
                    if (other.isAlive() && other != exited) {
                        giveUp();
                    }
                }
                other.join(1);
            }
            int printed = stdout.size() + stderr.size();
            out.flush();
            err.flush();
            return !failed && printed == stdout.size() + stderr.size();
        }

        private Thread otherThread() {
            Thread[] alive = new Thread[2];
            enumerate(alive);
            return alive[0] != exited || exited == null ? alive[0] : alive[1];
        }

        void exit(int status) {
            stdout.seal();
            stderr.seal();
            if (status != 0 || exited != null) {
                failed = true;
            }
            exited = Thread.currentThread();
            events.release();
        }

        @Override
        public void run() {
            try {
                ClassLoader loader = classes.newLoader();
                Thread.currentThread().setContextClassLoader(loader);
                Method main = Class.forName(classes.mainClass, true, loader).getMethod("main", String[].class);
                if (!Modifier.isStatic(main.getModifiers()) || main.getReturnType() != void.class) {
                    giveUp();
                }
                main.setAccessible(true);
                main.invoke(null, (Object) new String[0]);
            } catch (ReflectiveOperationException | RuntimeException | Error failure) {
                failed = true;
            } finally {
                events.release();
            }
        }

        @Override
        public void uncaughtException(Thread thread, Throwable failure) {
            failed = true;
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
        private boolean isSealed;
        private int writes;

        /** Made as the JVM makes {@code System.out}. */
        PrintStream printer(String encodingProperty) throws IOException {
            String encoding = System.getProperty(encodingProperty, Charset.defaultCharset().name());
            return new PrintStream(new BufferedOutputStream(this), true, encoding);
        }

        /** After an exit, whether anything more gets out is a matter of chance. */
        synchronized void seal() {
            isSealed = true;
        }

        @Override
        public synchronized void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public synchronized void write(byte[] bytes, int start, int length) {
            if (isSealed || ++writes > MAX_WRITES || length > MAX_OUTPUT - size()) {
                giveUp();
            }
            super.write(bytes, start, length);
        }
    }
}

import com.sun.management.OperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs JUnit 4 and 5 tests, and appends a line of JSON to a report as each starts and ends.
 *
 * <p>Its arguments are the report, the CPU seconds of one test, and the tests' source files. Stdin
 * has the ids of the tests that are wanted, one on a line. With none, all of them run.
 */
public final class GraderTests implements TestExecutionListener {
    private static final int MAX_FRAMES = 12;
    private static final int MAX_TEXT = 4000;

    private final OperatingSystemMXBean system =
            (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    private final Path classes = Paths.get(System.getProperty("java.class.path").split(File.pathSeparator)[0]);
    /** The source file of each test class. */
    private final Map<String, String> files = new HashMap<>();
    private final PrintStream report;
    private TestPlan plan;
    private volatile double lastEvent = Double.POSITIVE_INFINITY;

    private GraderTests(String report) throws IOException {
        this.report = new PrintStream(report, "US-ASCII");
    }

    public static void main(String[] args) throws IOException {
        GraderTests tests = new GraderTests(args[0]);
        for (String file : Arrays.copyOfRange(args, 2, args.length)) {
            tests.findClasses(file);
        }
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        BufferedReader stdin = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        List<String> wanted = stdin.lines().collect(Collectors.toList());
        wanted.forEach(id -> request.selectors(DiscoverySelectors.selectUniqueId(id)));
        if (wanted.isEmpty()) {
            tests.files.keySet().stream().sorted().forEach(name -> request.selectors(DiscoverySelectors.selectClass(name)));
        }
        Thread watch = new Thread(() -> tests.watch(Double.parseDouble(args[1])));
        watch.setDaemon(true);
        watch.start();
        LauncherFactory.create().execute(request.build(), tests);
        // A thread that a test left must not hold up the run.
        Runtime.getRuntime().halt(0);
    }

    private void findClasses(String file) throws IOException {
        String compiled = Paths.get(file).getFileName().toString().replaceAll("\\.java$", ".class");
        try (Stream<Path> all = Files.walk(classes)) {
            all.filter(path -> path.endsWith(compiled)).forEach(path -> {
                String name = classes.relativize(path).toString().replaceAll("\\.class$", "");
                files.put(name.replace(File.separatorChar, '.'), file);
            });
        }
    }

    /** Ends the process once one test has run out of time. */
    private void watch(double cpuLimit) {
        try {
            while (cpu() - lastEvent < cpuLimit) {
                Thread.sleep(50);
            }
            timeOut();
        } catch (InterruptedException interrupted) {
            // The grader's own limit still holds.
        }
    }

    private void timeOut() {
        say("timeout", null, "");
        Runtime.getRuntime().halt(1);
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        say(test.isTest() ? "started" : "loading", test, "");
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable error = result.getThrowable().orElse(null);
        if (error == null || result.getStatus() == TestExecutionResult.Status.ABORTED) {
            if (test.isTest()) {
                say(error == null ? "passed" : "skipped", test, "");
            }
        } else if (error instanceof TimeoutException || error.getClass().getSimpleName().equals("TestTimedOutException")) {
            // JUnit may have left the test running.
            timeOut();
        } else {
            String facts = ",\"message\":" + quoted(describe(error)) + ",\"trace\":" + quoted(trace(error));
            say(error instanceof AssertionError ? "failed" : "error", test, facts);
        }
    }

    private static String describe(Throwable error) {
        if (error instanceof AssertionError) {
            return error.getMessage() == null ? "an assertion failed" : error.getMessage();
        }
        return error.getCause() == null ? error.toString() : error + "\nCaused by: " + error.getCause();
    }

    /** The frames in the teacher's and the student's classes. */
    private String trace(Throwable error) {
        List<String> frames = new ArrayList<>();
        for (StackTraceElement frame : (error.getCause() == null ? error : error.getCause()).getStackTrace()) {
            String name = frame.getClassName();
            boolean isNear = Files.exists(classes.resolve(name.replace('.', '/') + ".class"));
            if (isNear && !name.equals("GraderTests") && frames.size() < MAX_FRAMES) {
                frames.add("  at " + frame + "\n");
            }
        }
        return String.join("", frames);
    }

    private synchronized void say(String event, TestIdentifier test, String facts) {
        String file = "";
        String name = test != null && test.isTest() ? test.getLegacyReportingName().replaceFirst("\\(.*?\\)", "") : "";
        for (TestIdentifier node = test; node != null && file.isEmpty(); node = plan.getParent(node).orElse(null)) {
            if (node.getSource().orElse(null) instanceof ClassSource) {
                String owner = ((ClassSource) node.getSource().get()).getClassName();
                file = files.getOrDefault(owner, "");
                if (file.isEmpty() && !name.isEmpty()) {
                    name = owner.replaceFirst(".*[.$]", "") + "/" + name;
                }
            }
        }
        lastEvent = cpu();
        report.println("{\"event\":\"" + event + "\",\"file\":" + quoted(file) + ",\"test\":" + quoted(name)
                + ",\"id\":" + quoted(test == null ? "" : test.getUniqueId())
                + ",\"cpu\":" + lastEvent + ",\"wall\":" + System.nanoTime() / 1e9 + facts + "}");
    }

    private double cpu() {
        return system.getProcessCpuTime() / 1e9;
    }

    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        // The round trip replaces half a surrogate pair, which JSON cannot hold.
        byte[] bytes = text.substring(0, Math.min(text.length(), MAX_TEXT)).getBytes(StandardCharsets.UTF_8);
        for (char letter : new String(bytes, StandardCharsets.UTF_8).toCharArray()) {
            boolean isPlain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
            json.append(isPlain ? String.valueOf(letter) : "\\u" + Integer.toHexString(0x10000 | letter).substring(1));
        }
        return json.append('"').toString();
    }
}

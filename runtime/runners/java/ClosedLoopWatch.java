import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;

/**
 * An agent that says at intervals which test method a JVM is in, for src/runners/java/watch.ts. A line holds the
 * milliseconds that the method has been seen for, and the frames down to it, with tabs between.
 */
public final class ClosedLoopWatch extends Thread {
  private static final long SAMPLE_MS = 250;

  private final OutputStream out;

  private ClosedLoopWatch(ThreadGroup group, OutputStream out) {
    super(group, "closed-loop-watch");
    this.out = out;
    setDaemon(true);
  }

  public static void premain(String folder) {
    if (!System.getProperty("sun.java.command", "").matches("(?s).*(surefire|GradleWorkerMain).*")) return;
    try {
      // Outside the tests' own group, where they may count threads.
      ThreadGroup group = currentThread().getThreadGroup().getParent();
      new ClosedLoopWatch(group, new FileOutputStream(folder + "/" + System.nanoTime() + ".jvm")).start();
    } catch (IOException unwritable) {
      // The tests then run unwatched.
    }
  }

  @Override
  public void run() {
    String last = "";
    long since = 0;
    try {
      while (true) {
        sleep(SAMPLE_MS);
        StackTraceElement[] frames = framesOfTest(last);
        String method = methodOf(frames);
        if (!method.equals(last)) since = System.nanoTime();
        last = method;
        StringBuilder line = new StringBuilder().append((System.nanoTime() - since) / 1000000);
        for (StackTraceElement frame : frames) line.append('\t').append(frame);
        out.write(line.append('\n').toString().getBytes(StandardCharsets.UTF_8));
      }
    } catch (IOException | InterruptedException | SecurityException | OutOfMemoryError ended) {
      // Nothing of this may show in the tests' output.
    }
  }

  /** Of tests that run side by side, the one that was seen last stays the one that is followed. */
  private static StackTraceElement[] framesOfTest(String preferred) {
    StackTraceElement[] found = {};
    for (Map.Entry<Thread, StackTraceElement[]> thread : getAllStackTraces().entrySet()) {
      StackTraceElement[] frames = downToTest(thread.getValue());
      if (frames.length > 0 && (found.length == 0 || methodOf(frames).equals(preferred))) found = frames;
    }
    return found;
  }

  /** A framework calls a test by reflection. */
  private static StackTraceElement[] downToTest(StackTraceElement[] frames) {
    for (int caller = 1; caller < frames.length; caller++) {
      boolean isFramework = frames[caller].getClassName().matches("(org\\.(junit|testng|spockframework)|junit)\\..*");
      if (!isFramework || !isReflection(frames[caller - 1])) continue;
      int end = caller;
      while (end > 0 && isReflection(frames[end - 1])) end--;
      return Arrays.copyOf(frames, end);
    }
    return new StackTraceElement[0];
  }

  private static boolean isReflection(StackTraceElement frame) {
    return frame.getClassName().matches("(java\\.lang\\.(reflect|invoke)|(sun|jdk\\.internal)\\.(reflect|misc))\\..*");
  }

  private static String methodOf(StackTraceElement[] frames) {
    if (frames.length == 0) return "";
    return frames[frames.length - 1].getClassName() + "#" + frames[frames.length - 1].getMethodName();
  }
}

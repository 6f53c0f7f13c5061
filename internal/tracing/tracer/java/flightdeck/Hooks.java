package flightdeck;

import java.lang.invoke.MethodHandle;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** The methods that patched classes call. This class is on the boot class path, where the JDK's own classes can see it. */
public final class Hooks {
    /** The rest of the agent, which needs modules that the boot loader cannot see. */
    public interface Tracer {
        void enter(String site);

        Object around(String kind, MethodHandle original, Object[] arguments) throws Throwable;

        Runnable carry(Runnable task);

        <T> Callable<T> carry(Callable<T> task);

        <T> Supplier<T> carry(Supplier<T> task);
    }

    private static Tracer tracer;

    private Hooks() {
    }

    public static void install(Tracer installed) {
        tracer = installed;
    }

    public static void enter(String site) {
        tracer.enter(site);
    }

    public static Object around(String kind, MethodHandle original, Object[] arguments) throws Throwable {
        return tracer.around(kind, original, arguments);
    }

    public static Runnable carry(Runnable task) {
        return tracer.carry(task);
    }

    public static <T> Callable<T> carry(Callable<T> task) {
        return tracer.carry(task);
    }

    public static <T> Supplier<T> carry(Supplier<T> task) {
        return tracer.carry(task);
    }
}

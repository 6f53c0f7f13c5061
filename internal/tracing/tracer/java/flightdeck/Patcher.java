package flightdeck;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;

/**
 * Chooses what to change in each class as it is loaded. It uses no lambda, because it also runs while the JDK loads the
 * classes that lambdas need.
 */
final class Patcher implements ClassFileTransformer {
    static final String EXCHANGE = "exchange";
    static final String SERVLET = "servlet";
    static final String SEND = "send";
    static final String OPEN = "open";
    static final String CONNECT = "connect";
    static final String READ = "read";
    static final String SUSPEND = "suspend";
    static final String RESUME = "resume";
    static final String RUN = "run";

    /**
     * Each row has a class, a kind of hook, and the methods to wrap. A method is given by the start of its name and descriptor.
     */
    private static final String[][] WRAPPED = {
        {"com/sun/net/httpserver/Filter$Chain", EXCHANGE, "doFilter("},
        {"org/apache/catalina/core/ApplicationFilterChain", SERVLET, "doFilter("},
        {"jakarta/servlet/http/HttpServlet", SERVLET, "service(Ljakarta/servlet/ServletRequest;"},
        {"javax/servlet/http/HttpServlet", SERVLET, "service(Ljavax/servlet/ServletRequest;"},
        {"jdk/internal/net/http/HttpClientFacade", SEND, "send(", "sendAsync("},
        {"sun/net/www/protocol/http/Handler", OPEN, "openConnection(Ljava/net/URL;Ljava/net/Proxy;)"},
        {"sun/net/www/protocol/https/Handler", OPEN, "openConnection(Ljava/net/URL;Ljava/net/Proxy;)"},
        {"sun/net/www/protocol/http/HttpURLConnection", CONNECT, "connect()", "getOutputStream()"},
        {"sun/net/www/protocol/http/HttpURLConnection", READ, "getInputStream()"},
        {"sun/net/www/protocol/https/AbstractDelegateHttpsURLConnection", CONNECT, "connect()"},
        {"kotlin/coroutines/jvm/internal/ContinuationImpl", SUSPEND, "intercepted()"},
        {"kotlin/coroutines/jvm/internal/BaseContinuationImpl", RESUME, "resumeWith("},
        {"scala/concurrent/impl/Promise$DefaultPromise", SUSPEND, "dispatchOrAddCallbacks("},
        {"scala/concurrent/impl/Promise$Transformation", RUN, "run()"},
    };

    /** Each row has a class, a method whose second local is a task for another thread, and the task's type. */
    private static final String[][] CARRIED = {
        {"java/util/concurrent/AbstractExecutorService", "newTaskFor(Ljava/lang/Runnable;", "Ljava/lang/Runnable;"},
        {"java/util/concurrent/AbstractExecutorService", "newTaskFor(Ljava/util/concurrent/Callable;", "Ljava/util/concurrent/Callable;"},
        {"java/util/concurrent/CompletableFuture", "asyncRunStage(", "Ljava/lang/Runnable;"},
        {"java/util/concurrent/CompletableFuture", "asyncSupplyStage(", "Ljava/util/function/Supplier;"},
    };

    private final Sources sources;

    /** If sources is null, no execution is recorded. */
    Patcher(Sources sources) {
        this.sources = sources;
    }

    static boolean startsTasks(String name) {
        return isIn(CARRIED, name);
    }

    private static boolean isIn(String[][] table, String name) {
        for (String[] row : table) {
            if (row[0].equals(name)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        try {
            if (name == null) {
                return null;
            } else if (isIn(WRAPPED, name) || isIn(CARRIED, name)) {
                return seesHooks(loader) ? hook(name, new ClassFile(bytes)) : null;
            }
            return loader != null && sources != null && sources.hasPackageOf(name) && seesHooks(loader) ? probe(name, new ClassFile(bytes)) : null;
        } catch (IOException | RuntimeException unknownFormat) {
            return null;
        }
    }

    private static boolean seesHooks(ClassLoader loader) {
        try {
            return Class.forName(Hooks.class.getName(), false, loader) == Hooks.class;
        } catch (ClassNotFoundException hidden) {
            return false;
        }
    }

    private static byte[] hook(String name, ClassFile file) throws IOException {
        for (ClassFile.Method method : file.methods()) {
            String signature = method.name + method.descriptor;
            for (String[] row : WRAPPED) {
                for (int i = 2; i < row.length; i++) {
                    if (row[0].equals(name) && signature.startsWith(row[i])) {
                        Bytecode.wrap(file, method, row[1]);
                    }
                }
            }
            for (String[] row : CARRIED) {
                if (row[0].equals(name) && signature.startsWith(row[1])) {
                    Bytecode.carry(file, method, row[2]);
                }
            }
        }
        return file.toBytes();
    }

    private byte[] probe(String name, ClassFile file) throws IOException {
        String source = sources.find(name, file.sourceFile());
        if (source == null) {
            return null;
        }
        for (ClassFile.Method method : file.methods()) {
            int line = Bytecode.firstLine(file, method);
            // Java generates no getters, so each one is the user's code.
            if (line > 0 && !Names.isGlue(name, method) && (source.endsWith(".java") || !Bytecode.isProperty(file, method))) {
                Bytecode.probe(file, method, Names.of(name, method) + "\t" + source + "\t" + line);
            }
        }
        return file.toBytes();
    }
}

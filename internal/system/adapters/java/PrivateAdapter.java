import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/**
 * Serves one session of Java's debug plug-in on a private socket, from inside the language server. The plug-in's own server
 * would take any connection on every network interface, so Flightdeck never starts that server.
 */
public final class PrivateAdapter {
    private static final String PLUGIN = "com.microsoft.java.debug.plugin.internal.";

    private PrivateAdapter() {
    }

    /** Listens at the given path before the language server starts. */
    public static void premain(String path, Instrumentation instrumentation) throws ReflectiveOperationException, IOException {
        ServerSocketChannel listener = listen(path);
        Thread session = new Thread(() -> serve(listener, instrumentation), "Flightdeck debug session");
        session.setDaemon(true);
        session.start();
    }

    // Reflection lets the JDK of an older project compile this file. The language server itself runs on a newer Java.
    private static ServerSocketChannel listen(String path) throws ReflectiveOperationException, IOException {
        Object address = Class.forName("java.net.UnixDomainSocketAddress").getMethod("of", String.class).invoke(null, path);
        Method open = ServerSocketChannel.class.getMethod("open", ProtocolFamily.class);
        return ((ServerSocketChannel) open.invoke(null, StandardProtocolFamily.valueOf("UNIX"))).bind((SocketAddress) address);
    }

    private static void serve(ServerSocketChannel listener, Instrumentation instrumentation) {
        try (listener; SocketChannel client = listener.accept()) {
            ClassLoader plugin = pluginLoader(instrumentation);
            Method makeContext = plugin.loadClass(PLUGIN + "JdtProviderContextFactory").getMethod("createProviderContext");
            Class<?> server = plugin.loadClass("com.microsoft.java.debug.core.adapter.ProtocolServer");
            Thread.currentThread().setContextClassLoader(plugin);
            Object session = server.getConstructor(InputStream.class, OutputStream.class, makeContext.getReturnType())
                .newInstance(input(client), output(client), makeContext.invoke(null));
            server.getMethod("run").invoke(session);
        } catch (ReflectiveOperationException | IOException failure) {
            failure.printStackTrace();
        }
    }

    private static ClassLoader pluginLoader(Instrumentation instrumentation) throws ClassNotFoundException {
        for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
            if (loaded.getName().startsWith(PLUGIN)) {
                return loaded.getClassLoader();
            }
        }
        throw new ClassNotFoundException("The language server has not loaded the debug plug-in.");
    }

    // Before Java 19, the streams of the class Channels share a lock, so a write would wait for the read that is under way.
    private static InputStream input(SocketChannel channel) {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                return channel.read(ByteBuffer.wrap(bytes, offset, length));
            }
        };
    }

    private static OutputStream output(SocketChannel channel) {
        return new OutputStream() {
            @Override
            public void write(int one) throws IOException {
                write(new byte[] {(byte) one}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                ByteBuffer pending = ByteBuffer.wrap(bytes, offset, length);
                while (pending.hasRemaining()) {
                    channel.write(pending);
                }
            }
        };
    }
}

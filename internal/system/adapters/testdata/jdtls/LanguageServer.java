import com.microsoft.java.debug.plugin.internal.JdtProviderContextFactory;
import java.io.IOException;
import java.io.OutputStream;

/** Stands in for Java's language server. It answers the first request, says that it is ready, and knows no command. */
public final class LanguageServer {
    private LanguageServer() {
    }

    public static void main(String[] args) throws IOException {
        JdtProviderContextFactory.createProviderContext();
        send("{\"id\":1,\"result\":{}}");
        send("{\"method\":\"language/status\",\"params\":{\"type\":\"ServiceReady\"}}");
        send("{\"id\":2,\"error\":{\"message\":\"This server knows no command.\"}}");
        System.in.transferTo(OutputStream.nullOutputStream());
    }

    private static void send(String message) {
        System.out.print("Content-Length: " + message.length() + "\r\n\r\n" + message);
        System.out.flush();
    }
}

package shop;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLConnection;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;

public final class Relay {
    private static final HttpClient CLIENT = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Relay() {
    }

    public static void main(String[] arguments) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(System.getenv("PORT"))), 128);
        server.createContext("/", Relay::serve);
        server.setExecutor(Executors.newCachedThreadPool());
        server.start();
    }

    private static void serve(HttpExchange exchange) throws IOException {
        byte[] body = exchange.getRequestBody().readAllBytes();
        exchange.sendResponseHeaders(200, 0);
        try (OutputStream out = exchange.getResponseBody()) {
            handle(exchange.getRequestURI().toString(), body, out);
        }
    }

    static void handle(String target, byte[] body, OutputStream out) throws IOException {
        switch (target.charAt(1)) {
            case 'r':
                String told = body.length == 0 ? "" : forward(new String(body));
                out.write((sign(Integer.parseInt(target.split("=")[1])) + told).getBytes());
                break;
            case 's':
                for (int i = 0; i < 48; i++) {
                    out.write(String.valueOf((char) ('0' + i)).repeat(65536).getBytes());
                }
                break;
            default:
                out.write(body);
        }
    }

    static String forward(String route) throws IOException {
        String[] lines = route.split("\n", 2);
        String[] first = lines[0].split(" ");
        if (first[0].equals("coroutine")) {
            return Suspending.forward(route);
        } else if (first[0].equals("connection")) {
            URLConnection connection = URI.create(first[1]).toURL().openConnection();
            connection.setDoOutput(true);
            connection.getOutputStream().write(lines[1].getBytes());
            try (InputStream told = connection.getInputStream()) {
                return new String(told.readAllBytes());
            }
        }
        HttpRequest.Builder builder = HttpRequest.newBuilder(URI.create(first[1])).POST(HttpRequest.BodyPublishers.ofString(lines[1]));
        HttpRequest request = (first.length > 2 ? builder.header("traceparent", first[2]) : builder).build();
        if (first[0].equals("async")) {
            return CompletableFuture.supplyAsync(() -> CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofString())).join().join().body();
        }
        try {
            return CLIENT.send(request, HttpResponse.BodyHandlers.ofString()).body();
        } catch (InterruptedException stopped) {
            throw new IOException(stopped);
        }
    }

    private static String sign(int id) {
        while (id > 1) {
            id -= 2;
        }
        return new String(id == 0 ? even() : odd());
    }

    private static String even() {
        return "java ";
    }

    private static String odd() {
        return "JAVA ";
    }
}

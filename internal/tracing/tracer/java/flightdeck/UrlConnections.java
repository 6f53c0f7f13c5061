package flightdeck;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLConnection;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/** Traces HttpURLConnection, whose call starts with whichever of several methods is used first. */
final class UrlConnections {
    private static final Map<Object, UrlConnections> CALLS = Collections.synchronizedMap(new WeakHashMap<>());
    private static final ThreadLocal<Boolean> REDIRECTING = new ThreadLocal<>();

    private String asked = "";
    private Span span;
    private boolean begun;
    private boolean busy;
    private boolean answered;

    private UrlConnections() {
    }

    private static UrlConnections of(Object connection) {
        return CALLS.computeIfAbsent(connection, key -> new UrlConnections());
    }

    static Object open(Invocation call) throws Throwable {
        Object url = call.arguments[1];
        String moved = url == null || REDIRECTING.get() != null ? null : Span.redirected(url);
        if (moved == null) {
            return call.proceed();
        }
        REDIRECTING.set(true);
        try {
            URLConnection connection = URI.create(moved).toURL().openConnection();
            of(connection).asked = url.toString();
            return connection;
        } finally {
            REDIRECTING.remove();
        }
    }

    static Object use(Invocation call, boolean reads) throws Throwable {
        HttpURLConnection connection = (HttpURLConnection) call.arguments[0];
        UrlConnections state = of(connection);
        if (!state.begun) {
            state.begin(connection);
        }
        if (state.span == null || state.busy) {
            return call.proceed();
        }
        state.busy = true;
        try {
            Object result = call.proceed();
            return reads ? state.answer(connection, (InputStream) result, null) : result;
        } catch (IOException failure) {
            if (reads) {
                state.answer(connection, null, failure);
            }
            state.span.end(failure);
            throw failure;
        } finally {
            state.busy = false;
        }
    }

    private void begin(HttpURLConnection connection) {
        begun = true;
        if (!connection.getURL().getProtocol().startsWith("http") || Report.ADDRESS.equals(connection.getURL().getAuthority())) {
            return;
        }
        try {
            Span started = new Span(false, connection.getRequestMethod(), connection.getURL().toString(), connection.getRequestProperty(Span.HEADER));
            connection.setRequestProperty(Span.HEADER, started.traceparent());
            started.requestHead = Span.headOf(connection.getRequestProperties());
            started.asked = asked;
            span = started;
        } catch (IllegalStateException connected) {
            span = null;
        }
    }

    /** The connection throws for a status of 400 or more, but the tracer still records such a status as an answer. */
    private InputStream answer(HttpURLConnection connection, InputStream stream, IOException failure) {
        if (!answered) {
            answered = true;
            String[] statusLine = String.valueOf(connection.getHeaderField(0)).split(" ");
            span.status = statusLine.length > 1 && statusLine[1].matches("\\d{3}") ? Integer.parseInt(statusLine[1]) : 0;
            span.method = connection.getRequestMethod();
            span.responseHead = Span.headOf(connection.getHeaderFields());
            span.end(span.status == 0 ? failure : null);
        }
        return stream == null ? null : span.response.tap(stream, span::endBody);
    }
}

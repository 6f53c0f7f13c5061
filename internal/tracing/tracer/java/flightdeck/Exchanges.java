package flightdeck;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsExchange;
import java.util.concurrent.atomic.AtomicInteger;

/** Traces the JDK's own server. */
final class Exchanges {
    private Exchanges() {
    }

    static Object serve(Invocation call) throws Throwable {
        HttpExchange exchange = (HttpExchange) call.arguments[1];
        String origin = (exchange instanceof HttpsExchange ? "https://" : "http://") + exchange.getRequestHeaders().getFirst("Host");
        String url = (exchange.getRequestURI().isAbsolute() ? "" : origin) + exchange.getRequestURI();
        Span span = new Span(true, exchange.getRequestMethod(), url, exchange.getRequestHeaders().getFirst(Span.HEADER));
        span.requestHead = Span.headOf(exchange.getRequestHeaders());
        // The span ends once the handler has returned and the body is closed, which another thread may do later.
        AtomicInteger awaited = new AtomicInteger(2);
        Runnable step = () -> {
            if (awaited.decrementAndGet() == 0) {
                span.status = exchange.getResponseCode();
                span.responseHead = Span.headOf(exchange.getResponseHeaders());
                span.end(null);
            }
        };
        AtomicInteger closings = new AtomicInteger();
        Runnable closed = () -> {
            if (closings.getAndIncrement() == 0) {
                step.run();
            }
        };
        exchange.setStreams(span.request.tap(exchange.getRequestBody(), () -> { }), span.response.tap(exchange.getResponseBody(), closed));
        call.handle(span);
        if (exchange.getResponseCode() > 0 && !exchange.getResponseHeaders().containsKey("Transfer-encoding")) {
            closed.run();
        }
        step.run();
        return null;
    }
}

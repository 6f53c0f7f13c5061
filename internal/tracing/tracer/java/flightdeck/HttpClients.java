package flightdeck;

import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;

/** Traces java.net.http.HttpClient. */
final class HttpClients {
    private HttpClients() {
    }

    static Object send(Invocation call) throws Throwable {
        HttpRequest request = (HttpRequest) call.arguments[1];
        if (request == null || Report.ADDRESS.equals(request.uri().getAuthority())) {
            return call.proceed();
        }
        String moved = Span.redirected(request.uri());
        URI uri = moved == null ? request.uri() : URI.create(moved);
        Span span = new Span(false, request.method(), uri.toString(), request.headers().firstValue(Span.HEADER).orElse(null));
        span.asked = moved == null ? "" : request.uri().toString();
        try {
            call.arguments[1] = traced(request, uri, span);
        } catch (IllegalArgumentException notFromABuilder) {
            return call.proceed();
        }
        try {
            Object result = call.proceed();
            if (result instanceof CompletableFuture) {
                return follow((CompletableFuture<?>) result, span);
            }
            answered(span, result);
            return result;
        } catch (Throwable failure) {
            span.end(failure);
            throw failure;
        }
    }

    /** Makes whatever the service chains to the future run on behalf of the same request. */
    private static <T> CompletableFuture<T> follow(CompletableFuture<T> answer, Span span) {
        Place place = Place.handOver();
        CompletableFuture<T> followed = answer.newIncompleteFuture();
        answer.whenComplete((value, failure) -> {
            Place before = Place.swap(place);
            if (failure == null) {
                answered(span, value);
                followed.complete(value);
            } else {
                span.end(failure);
                followed.completeExceptionally(failure);
            }
            Place.swap(before);
        });
        return followed;
    }

    private static HttpRequest traced(HttpRequest request, URI uri, Span span) {
        HttpRequest.Builder builder = HttpRequest.newBuilder(uri).expectContinue(request.expectContinue());
        request.timeout().ifPresent(builder::timeout);
        request.version().ifPresent(builder::version);
        request.headers().map().forEach((name, values) -> values.forEach(value -> builder.header(name, value)));
        builder.setHeader(Span.HEADER, span.traceparent());
        if (request.bodyPublisher().isPresent()) {
            builder.method(request.method(), tapped(request.bodyPublisher().get(), span));
        } else if (request.method().equals("DELETE")) {
            builder.DELETE();
        } else if (!request.method().equals("GET")) {
            builder.method(request.method(), HttpRequest.BodyPublishers.noBody());
        }
        HttpRequest built = builder.build();
        span.requestHead = Span.headOf(built.headers().map());
        return built;
    }

    private static HttpRequest.BodyPublisher tapped(HttpRequest.BodyPublisher body, Span span) {
        return new HttpRequest.BodyPublisher() {
            @Override
            public long contentLength() {
                return body.contentLength();
            }

            @Override
            public void subscribe(Flow.Subscriber<? super ByteBuffer> subscriber) {
                body.subscribe(span.request.size() > 0 ? subscriber : new Tap(subscriber, span.request));
            }
        };
    }

    /** Records the response, and takes the body from it. A body handler of our own would get its own thread, which is slow. */
    private static void answered(Span span, Object result) {
        HttpResponse<?> response = (HttpResponse<?>) result;
        span.status = response.statusCode();
        span.responseHead = Span.headOf(response.headers().map());
        if (response.body() instanceof String) {
            span.response.add((String) response.body());
        } else if (response.body() instanceof byte[]) {
            span.response.add(ByteBuffer.wrap((byte[]) response.body()));
        }
        span.end(null);
    }

    private static final class Tap implements Flow.Subscriber<ByteBuffer> {
        private final Flow.Subscriber<? super ByteBuffer> target;
        private final Body body;

        Tap(Flow.Subscriber<? super ByteBuffer> target, Body body) {
            this.target = target;
            this.body = body;
        }

        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            target.onSubscribe(subscription);
        }

        @Override
        public void onNext(ByteBuffer chunk) {
            body.add(chunk);
            target.onNext(chunk);
        }

        @Override
        public void onError(Throwable failure) {
            target.onError(failure);
        }

        @Override
        public void onComplete() {
            target.onComplete();
        }
    }
}

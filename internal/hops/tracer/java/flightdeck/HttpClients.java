package flightdeck;

import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;

/** Traces java.net.http.HttpClient. */
final class HttpClients {
    private HttpClients() {
    }

    static Object send(Invocation call) throws Throwable {
        HttpRequest request = (HttpRequest) call.arguments[1];
        HttpResponse.BodyHandler<?> handler = (HttpResponse.BodyHandler<?>) call.arguments[2];
        if (request == null || handler == null || Report.ADDRESS.equals(request.uri().getAuthority())) {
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
        call.arguments[2] = tapped(handler, span);
        try {
            Object result = call.proceed();
            return result instanceof CompletableFuture ? follow((CompletableFuture<?>) result, span) : result;
        } catch (Throwable failure) {
            span.end(failure);
            throw failure;
        }
    }

    /** Whatever the service chains to the answer runs for the same request. */
    private static <T> CompletableFuture<T> follow(CompletableFuture<T> answer, Span span) {
        Place place = Place.handOver();
        CompletableFuture<T> followed = answer.newIncompleteFuture();
        answer.whenComplete((value, failure) -> {
            span.end(failure);
            Place before = Place.swap(place);
            if (failure == null) {
                followed.complete(value);
            } else {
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
                body.subscribe(span.request.size() > 0 ? subscriber : new Relay<ByteBuffer>(subscriber) {
                    @Override
                    public void onNext(ByteBuffer chunk) {
                        span.request.add(chunk);
                        super.onNext(chunk);
                    }
                });
            }
        };
    }

    private static <T> HttpResponse.BodyHandler<T> tapped(HttpResponse.BodyHandler<T> handler, Span span) {
        return answer -> {
            span.status = answer.statusCode();
            span.responseHead = Span.headOf(answer.headers().map());
            span.end(null);
            return new Reader<>(handler.apply(answer), span);
        };
    }

    private static class Relay<T> implements Flow.Subscriber<T> {
        private final Flow.Subscriber<? super T> target;

        Relay(Flow.Subscriber<? super T> target) {
            this.target = target;
        }

        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            target.onSubscribe(subscription);
        }

        @Override
        public void onNext(T item) {
            target.onNext(item);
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

    private static final class Reader<T> extends Relay<List<ByteBuffer>> implements HttpResponse.BodySubscriber<T> {
        private final HttpResponse.BodySubscriber<T> reader;
        private final Span span;

        Reader(HttpResponse.BodySubscriber<T> reader, Span span) {
            super(reader);
            this.reader = reader;
            this.span = span;
        }

        @Override
        public CompletionStage<T> getBody() {
            return reader.getBody();
        }

        @Override
        public void onNext(List<ByteBuffer> chunks) {
            chunks.forEach(span.response::add);
            super.onNext(chunks);
        }

        @Override
        public void onComplete() {
            span.endBody();
            super.onComplete();
        }
    }
}

package flightdeck;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Traces servlets, of javax or jakarta, by reflection: the agent is compiled against neither. */
final class Servlets {
    private static final ClassValue<Servlets> APIS = new ClassValue<>() {
        @Override
        protected Servlets computeValue(Class<?> request) {
            for (String family : new String[] {"jakarta.servlet.", "javax.servlet."}) {
                try {
                    Servlets api = new Servlets(family, request.getClassLoader());
                    if (api.type("http.HttpServletRequest").isAssignableFrom(request)) {
                        return api;
                    }
                } catch (ClassNotFoundException otherFamily) {
                    continue;
                }
            }
            return null;
        }
    };

    private final String family;
    private final ClassLoader loader;
    private final Map<String, Method> methods = new ConcurrentHashMap<>();

    private Servlets(String family, ClassLoader loader) {
        this.family = family;
        this.loader = loader;
    }

    static Object serve(Invocation call) throws Throwable {
        Object request = call.arguments[1];
        Servlets api = request == null ? null : APIS.get(request.getClass());
        Span span;
        try {
            span = api == null ? null : api.begin(request);
        } catch (ReflectiveOperationException older) {
            span = null;
        }
        if (span == null) {
            return call.proceed();
        }
        call.handle(span);
        try {
            api.finish(span, request, call.arguments[2]);
        } catch (ReflectiveOperationException completed) {
            span.end(null);
        }
        return null;
    }

    private Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName(family + name, false, loader);
    }

    private Object ask(Object target, String type, String name, Object... arguments) throws ReflectiveOperationException {
        Method method = methods.get(type + name);
        if (method == null) {
            method = arguments.length == 0 ? type(type).getMethod(name) : type(type).getMethod(name, String.class);
            methods.put(type + name, method);
        }
        return method.invoke(target, arguments);
    }

    private Object ofRequest(Object request, String name, Object... arguments) throws ReflectiveOperationException {
        return ask(request, "http.HttpServletRequest", name, arguments);
    }

    private Object ofResponse(Object response, String name, Object... arguments) throws ReflectiveOperationException {
        return ask(response, "http.HttpServletResponse", name, arguments);
    }

    /** Starts the request's span. Gives null for a second dispatch of the same request, such as to an error page. */
    private Span begin(Object request) throws ReflectiveOperationException {
        if (!ofRequest(request, "getDispatcherType").toString().equals("REQUEST")) {
            return null;
        }
        Object query = ofRequest(request, "getQueryString");
        String url = ofRequest(request, "getRequestURL") + (query == null ? "" : "?" + query);
        Span span = new Span(true, (String) ofRequest(request, "getMethod"), url, (String) ofRequest(request, "getHeader", Span.HEADER));
        StringBuilder head = new StringBuilder();
        for (Object name : Collections.list((Enumeration<?>) ofRequest(request, "getHeaderNames"))) {
            head.append(name).append(": ").append(ofRequest(request, "getHeader", name)).append('\n');
        }
        span.requestHead = head.toString();
        return span;
    }

    private void finish(Span span, Object request, Object response) throws ReflectiveOperationException {
        if (!(Boolean) ofRequest(request, "isAsyncStarted")) {
            end(span, response);
            return;
        }
        InvocationHandler listener = (proxy, method, arguments) -> {
            if (method.getDeclaringClass() == Object.class) {
                return method.invoke(span, arguments);
            }
            if (method.getName().equals("onComplete")) {
                end(span, response);
            }
            return null;
        };
        Class<?> listens = type("AsyncListener");
        type("AsyncContext").getMethod("addListener", listens)
            .invoke(ofRequest(request, "getAsyncContext"), Proxy.newProxyInstance(loader, new Class<?>[] {listens}, listener));
    }

    private void end(Span span, Object response) throws ReflectiveOperationException {
        span.status = (Integer) ofResponse(response, "getStatus");
        StringBuilder head = new StringBuilder();
        for (Object name : (Collection<?>) ofResponse(response, "getHeaderNames")) {
            head.append(name).append(": ").append(ofResponse(response, "getHeader", name)).append('\n');
        }
        span.responseHead = head.toString();
        span.end(null);
    }
}

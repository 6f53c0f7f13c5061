<?php

declare(strict_types=1);

namespace Flightdeck;

/** The request that PHP's built-in server is serving. */
final class Server
{
    private const FATAL = E_ERROR | E_PARSE | E_COMPILE_ERROR | E_USER_ERROR;

    public static ?Span $span = null;
    /**
     * The path to include for the requested script. It is kept here because a variable would become one of the service's globals.
     */
    public static string $script = '';

    public static function begin(): void
    {
        if (self::$span !== null) {
            return;
        }
        $url = 'http://' . ($_SERVER['HTTP_HOST'] ?? '') . $_SERVER['REQUEST_URI'];
        $span = new Span('s', $_SERVER['REQUEST_METHOD'], $url, $_SERVER['HTTP_TRACEPARENT'] ?? '');
        foreach (getallheaders() as $name => $value) {
            $span->requestHead .= "$name: $value\n";
        }
        $span->requestSize = (int) ($_SERVER['CONTENT_LENGTH'] ?? 0);
        if ($span->requestSize > 0) {
            $span->requestBody = (string) file_get_contents('php://input', false, null, 0, Span::MAX_BODY);
        }
        self::$span = $span;
        // A shutdown function that is registered during shutdown runs last, so the span ends after the service's own ones.
        register_shutdown_function(static fn () => register_shutdown_function(static fn () => self::end($span)));
    }

    /** Whether the router script has yet to run. That is so where PHP also runs auto_prepend_file before a router. */
    public static function awaitsRouter(): bool
    {
        return self::$span === null && getenv('FLIGHTDECK_HOPS_ROUTER') !== false;
    }

    /** Gives the path of the service's router. It first puts the router's name wherever PHP has put the stand-in's name. */
    public static function route(string $router, string $standIn): string
    {
        self::begin();
        if ($_SERVER['SCRIPT_FILENAME'] === $standIn || str_ends_with($_SERVER['SCRIPT_FILENAME'], "/$standIn")) {
            $_SERVER['SCRIPT_FILENAME'] = substr($_SERVER['SCRIPT_FILENAME'], 0, -strlen($standIn)) . $router;
        }
        return realpath($router) ?: $router;
    }

    private static function end(Span $span): void
    {
        $span->status = (int) http_response_code();
        $span->responseHead = implode("\n", headers_list());
        $error = error_get_last();
        if ($error !== null && $error['type'] & self::FATAL) {
            $span->error = strtok($error['message'], "\n") ?: 'fatal error';
        }
        $span->end();
        Report::send();
    }
}

<?php

declare(strict_types=1);

namespace Flightdeck;

/** Traces the functions that read a URL as a file. */
final class Streams
{
    /** Which of each function's arguments is the context. */
    public const CONTEXT_AT = ['file_get_contents' => 2, 'readfile' => 2, 'file' => 2, 'fopen' => 3];

    /** @var list<Span|null> the calls that have started, which a stream wrapper can nest */
    private static array $open = [];

    /** @return array<int|string, mixed> the arguments to call the function with */
    public static function opening(string $function, mixed ...$arguments): array
    {
        $urlAt = array_key_exists(0, $arguments) ? 0 : 'filename';
        $url = $arguments[$urlAt] ?? null;
        $position = self::CONTEXT_AT[$function];
        $contextAt = array_key_exists($position, $arguments) ? $position : 'context';
        $context = $arguments[$contextAt] ?? null;
        if (!is_string($url) || !preg_match('~^https?://~i', $url) || !($context === null || is_resource($context))) {
            self::$open[] = null;
            return $arguments;
        }
        $parameters = stream_context_get_params($context ?? stream_context_get_default());
        $options = $parameters['options'];
        unset($parameters['options']);
        $http = $options['http'] ?? [];
        $headers = preg_split('/\r?\n/', implode("\n", (array) ($http['header'] ?? [])), -1, PREG_SPLIT_NO_EMPTY) ?: [];
        $span = self::$open[] = Span::call((string) ($http['method'] ?? 'GET'), $url, $headers, $http['content'] ?? null);
        $options['http']['header'] = $headers;
        $arguments[$urlAt] = $span->url;
        $arguments[$contextAt] = stream_context_create($options, $parameters);
        return $arguments;
    }

    public static function opened(mixed $result, mixed $headers): mixed
    {
        $span = array_pop(self::$open);
        if ($span === null) {
            return $result;
        }
        // After a redirect there are several responses, of which the last counts.
        foreach (is_array($headers) ? $headers : [] as $line) {
            if (preg_match('~^HTTP/\S+ (\d+)~', $line, $found)) {
                [$span->status, $span->responseHead] = [(int) $found[1], ''];
            }
            $span->responseHead .= "$line\n";
        }
        // If no response arrived, PHP still holds the headers of an earlier call, so they are discarded.
        if ($result === false && $span->status < 300) {
            [$span->status, $span->responseHead, $span->error] = [0, '', 'the stream could not be opened'];
        }
        $span->end($result);
        return $result;
    }
}

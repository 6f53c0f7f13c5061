<?php

declare(strict_types=1);

namespace Flightdeck;

/** One side of a call. */
final class Span
{
    public const MAX_BODY = 16 << 10;

    private static string $entropy = '';

    public string $trace;
    public string $id;
    public string $parent = '-';
    public int $status = 0;
    public string $asked = '';
    public string $error = '';
    public string $requestHead = '';
    public string $responseHead = '';
    public string $requestBody = '';
    public int $requestSize = 0;
    private float $start;

    public function __construct(private string $kind, private string $method, public string $url, string $traceparent)
    {
        $this->start = microtime(true);
        // The system is asked for random bytes once for each request, and later ids are derived from those by hashing.
        self::$entropy = md5(self::$entropy ?: random_bytes(16));
        [$this->trace, $this->id] = [self::$entropy, substr(self::$entropy, 16)];
        $valid = $traceparent !== '' && preg_match('/^\s*[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-/', $traceparent, $given);
        $above = Server::$span;
        if ($kind === 's' && $valid) {
            [, $this->trace, $this->parent] = $given;
        } elseif ($above !== null) {
            [$this->trace, $this->parent] = [$above->trace, $above->id];
            // If the service made the header for this call, and did not merely pass it on, the span takes its ids from
            // the header.
            if ($valid && $given[2] !== $above->parent) {
                [, $this->trace, $this->id] = $given;
            }
        }
    }

    /**
     * Starts a call, and changes its headers to suit.
     *
     * @param list<string> $headers
     */
    public static function call(string $method, string $url, array &$headers, mixed $body): self
    {
        $given = preg_grep('/^traceparent:/i', $headers);
        $span = new self('c', $method, self::redirected($url), substr((string) reset($given), strlen('traceparent:')));
        if (!$given) {
            $headers[] = "traceparent: 00-$span->trace-$span->id-01";
        }
        if ($span->url !== $url) {
            $span->asked = $url;
            $headers = array_values(preg_grep('/^host:/i', $headers, PREG_GREP_INVERT));
        }
        $span->requestHead = implode("\n", $headers);
        if (is_string($body)) {
            [$span->requestBody, $span->requestSize] = [substr($body, 0, self::MAX_BODY), strlen($body)];
        }
        return $span;
    }

    public function end(mixed $response = null): void
    {
        $body = is_string($response) ? $response : '';
        $texts = [$this->method, $this->url, $this->asked, $this->error, $this->requestHead, $this->responseHead];
        array_push($texts, $this->requestBody, substr($body, 0, self::MAX_BODY), '');
        $times = (int) ($this->start * 1e6) . ' ' . max((int) ((microtime(true) - $this->start) * 1e6), 0);
        $sizes = "$this->requestSize " . strlen($body) . ' ' . implode(' ', array_map('strlen', $texts));
        Report::add("$this->kind $this->trace $this->id $this->parent $this->status $times $sizes\n" . implode('', $texts));
    }

    /** Gives the URL to call. The file of rules exists only while there are redirects. */
    private static function redirected(string $url): string
    {
        $file = (string) getenv('FLIGHTDECK_HOPS_REDIRECTS');
        if (!file_exists($file) || !preg_match('~^(https?://)(?:[^/?#]*@)?([^/?#]*)/?([^#]*)~i', $url, $parts)) {
            return $url;
        }
        foreach (Report::quietly(static fn () => file($file, FILE_IGNORE_NEW_LINES)) ?: [] as $rule) {
            [$prefix, $target] = explode("\t", $rule);
            if (str_starts_with(strtolower($parts[1] . $parts[2]) . "/$parts[3]", $prefix)) {
                return "$target/$parts[3]";
            }
        }
        return $url;
    }
}

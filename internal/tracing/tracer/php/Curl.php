<?php

declare(strict_types=1);

namespace Flightdeck;

use CurlHandle;
use CurlMultiHandle;
use WeakMap;

// phpcs:disable PSR1.Methods.CamelCapsMethodName -- each method stands in for the function of its name.

/** Traces curl. The options of a handle cannot be read back, so they are recorded as they are set. */
final class Curl
{
    public const FUNCTIONS = [
        'curl_init', 'curl_setopt', 'curl_setopt_array', 'curl_reset', 'curl_copy_handle', 'curl_exec',
        'curl_multi_add_handle', 'curl_multi_remove_handle',
    ];

    /** @var WeakMap<CurlHandle, self>|null */
    private static ?WeakMap $handles = null;

    private string $url = '';
    private string $method = 'GET';
    private ?string $customMethod = null;
    private mixed $body = null;
    /** @var list<string> */
    private array $headers = [];
    private ?Span $span = null;

    public static function curl_init(mixed $url = null): CurlHandle|false
    {
        $handle = curl_init($url === null ? null : (string) $url);
        if ($handle !== false) {
            self::of($handle)->url = (string) $url;
        }
        return $handle;
    }

    public static function curl_setopt(CurlHandle $handle, int $option, mixed $value): bool
    {
        $set = curl_setopt($handle, $option, $value);
        self::of($handle)->note($option, $value);
        return $set;
    }

    /** @param array<int, mixed> $options */
    public static function curl_setopt_array(CurlHandle $handle, array $options): bool
    {
        $set = curl_setopt_array($handle, $options);
        foreach ($options as $option => $value) {
            self::of($handle)->note($option, $value);
        }
        return $set;
    }

    public static function curl_reset(CurlHandle $handle): void
    {
        curl_reset($handle);
        self::$handles?->offsetUnset($handle);
    }

    public static function curl_copy_handle(CurlHandle $handle): CurlHandle|false
    {
        $copy = curl_copy_handle($handle);
        if ($copy !== false) {
            $noted = clone self::of($handle);
            self::$handles[$copy] = $noted;
        }
        return $copy;
    }

    public static function curl_exec(CurlHandle $handle): string|bool
    {
        self::of($handle)->begin($handle);
        $result = curl_exec($handle);
        self::of($handle)->end($handle, $result);
        return $result;
    }

    public static function curl_multi_add_handle(CurlMultiHandle $multi_handle, CurlHandle $handle): int
    {
        self::of($handle)->begin($handle);
        return curl_multi_add_handle($multi_handle, $handle);
    }

    public static function curl_multi_remove_handle(CurlMultiHandle $multi_handle, CurlHandle $handle): int
    {
        self::of($handle)->end($handle, curl_multi_getcontent($handle));
        return curl_multi_remove_handle($multi_handle, $handle);
    }

    private static function of(CurlHandle $handle): self
    {
        self::$handles ??= new WeakMap();
        return self::$handles[$handle] ??= new self();
    }

    private function note(int $option, mixed $value): void
    {
        match ($option) {
            CURLOPT_URL => $this->url = (string) $value,
            CURLOPT_HTTPHEADER => $this->headers = array_values(array_map('strval', $value)),
            CURLOPT_CUSTOMREQUEST => $this->customMethod = $value === null ? null : (string) $value,
            CURLOPT_POSTFIELDS => [$this->method, $this->body] = ['POST', $value],
            CURLOPT_POST => $this->method = $value ? 'POST' : 'GET',
            CURLOPT_UPLOAD, CURLOPT_PUT => $this->method = $value ? 'PUT' : $this->method,
            CURLOPT_NOBODY => $this->method = $value ? 'HEAD' : $this->method,
            CURLOPT_HTTPGET => $this->method = $value ? 'GET' : $this->method,
            default => null,
        };
    }

    private function begin(CurlHandle $handle): void
    {
        $url = $this->url === '' || str_contains($this->url, '://') ? $this->url : "http://$this->url";
        if (preg_match('~^https?://~i', $url)) {
            $headers = $this->headers;
            $this->span = Span::call($this->customMethod ?? $this->method, $url, $headers, $this->method === 'POST' ? $this->body : null);
            curl_setopt_array($handle, [CURLOPT_HTTPHEADER => $headers, CURLOPT_URL => $this->span->url]);
        }
    }

    private function end(CurlHandle $handle, mixed $result): void
    {
        [$span, $this->span] = [$this->span, null];
        if ($span !== null) {
            $span->error = curl_error($handle);
            $info = curl_getinfo($handle);
            $span->status = $info['http_code'];
            $span->responseHead = $info['content_type'] ? "Content-Type: $info[content_type]" : '';
            $span->end($result);
        }
    }
}

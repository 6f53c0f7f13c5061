<?php

declare(strict_types=1);

namespace Shop;

function forward(string $route): string
{
    [$first, $body] = explode("\n", $route, 2);
    [$client, $url, $header] = [...explode(' ', $first), ''];
    if ($client === 'curl') {
        $handle = curl_init($url);
        curl_setopt_array($handle, [CURLOPT_POSTFIELDS => $body, CURLOPT_RETURNTRANSFER => true]);
        curl_setopt($handle, CURLOPT_HTTPHEADER, ['Content-Type: text/plain', ...($header ? ["traceparent: $header"] : [])]);
        return (string) \curl_exec($handle);
    }
    $context = stream_context_create(['http' => ['method' => 'POST', 'header' => 'Content-Type: text/plain', 'content' => $body]]);
    $told = file_get_contents($url, context: $context);
    return str_contains($http_response_header[0], '200') ? (string) $told : 'no status';
}

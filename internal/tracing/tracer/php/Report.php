<?php

declare(strict_types=1);

namespace Flightdeck;

/** Hands a request's spans to the collector without waiting. Spans that cannot be sent are counted and dropped. */
final class Report
{
    private const MAX_QUEUED = 1 << 20;
    private const CONNECT_SECONDS = 0.02;
    private const TCP_CORK = 3;

    private static string $queued = '';
    private static int $spans = 0;
    private static int $dropped = 0;

    public static function add(string $record): void
    {
        if (strlen(self::$queued) + strlen($record) > self::MAX_QUEUED) {
            self::$dropped++;
            return;
        }
        self::$queued .= $record;
        self::$spans++;
    }

    /** Runs work without letting its warnings reach the service's error handler. */
    public static function quietly(callable $work): mixed
    {
        set_error_handler(static fn () => true);
        try {
            return $work();
        } finally {
            restore_error_handler();
        }
    }

    public static function send(): void
    {
        self::quietly(static function (): void {
            // No PHP variable outlives a request, so the count of dropped spans is kept in a file.
            $tally = getenv('FLIGHTDECK_HOPS_REDIRECTS') . '.dropped';
            $earlier = file_exists($tally) ? (int) file_get_contents($tally) : 0;
            $dropped = $earlier + self::$dropped;
            if (!self::post($dropped)) {
                file_put_contents($tally, (string) ($dropped + self::$spans));
            } elseif ($earlier > 0) {
                unlink($tally);
            }
        });
    }

    /**
     * Sets up a new connection. With TCP_CORK, Linux holds reports back for up to 200 ms and sends them together, so that
     * no request pays for waking the collector.
     *
     * @param resource $socket
     */
    private static function prepare($socket): void
    {
        if (PHP_OS_FAMILY === 'Linux' && function_exists('socket_import_stream') && $raw = socket_import_stream($socket)) {
            socket_set_option($raw, SOL_TCP, self::TCP_CORK, 1);
        }
        stream_set_blocking($socket, false);
    }

    private static function post(int $dropped): bool
    {
        $address = getenv('FLIGHTDECK_HOPS_ADDRESS');
        $flags = STREAM_CLIENT_CONNECT | STREAM_CLIENT_PERSISTENT;
        $options = stream_context_create(['socket' => ['tcp_nodelay' => true]]);
        $socket = stream_socket_client("tcp://$address/flightdeck", $code, $failure, self::CONNECT_SECONDS, $flags, $options);
        if ($socket === false) {
            return false;
        }
        if (ftell($socket) === 0) {
            self::prepare($socket);
        }
        fread($socket, 1 << 16); // the answers to earlier reports
        $token = getenv('FLIGHTDECK_HOPS_TOKEN');
        $message = "POST /v1/hops HTTP/1.1\r\nHost: $address\r\nFlightdeck-Token: $token\r\nFlightdeck-Dropped: $dropped\r\n"
            . 'Content-Length: ' . strlen(self::$queued) . "\r\n\r\n" . self::$queued;
        if (fwrite($socket, $message) === strlen($message)) {
            return true;
        }
        fclose($socket);
        return false;
    }
}

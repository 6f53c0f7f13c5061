<?php

declare(strict_types=1);

namespace Flightdeck;

// phpcs:disable PSR1.Methods.CamelCapsMethodName -- PHP names a stream wrapper's methods.

/** A stream wrapper that gives PHP the rewritten text of the service's files, under their original names. */
final class Source
{
    private const SCHEME = 'flightdeck';
    private const NOTABLE = '/\b(?:curl_\w+|file_get_contents|fopen|file|readfile)\s*\(|\b(?:include|require)(?:_once)?\s*[($\'"_\w\\\\]/i';

    /** @var array<string, string> what each file is served as */
    private static array $texts = [];

    /** @var resource|null */
    public $context;
    private string $text = '';
    private int $position = 0;

    /** Gives what to include for a path. A file that makes no calls and includes none stays as it is. */
    public static function of(mixed $path, string $folder): mixed
    {
        if (!is_string($path) || $path === '' || str_contains($path, '://') || str_contains($path, "\0")) {
            return $path;
        }
        $file = self::find($path, $folder);
        if ($file === null) {
            return $path;
        }
        if (self::$texts === []) {
            stream_wrapper_register(self::SCHEME, self::class);
        }
        self::$texts[$file] ??= self::rewritten($file);
        return self::$texts[$file] === '' ? $path : self::SCHEME . "://$file";
    }

    /** Searches for a file in the same places as include does. */
    private static function find(string $path, string $folder): ?string
    {
        $places = [''];
        if ($path[0] !== '/' && !preg_match('~^(\.{0,2}|[a-z]:)[/\\\\]~i', $path)) {
            $places = array_map(static fn (string $place): string => "$place/", [...explode(PATH_SEPARATOR, get_include_path()), $folder]);
        }
        foreach ($places as $place) {
            $file = realpath($place . $path);
            if ($file !== false && (isset(self::$texts[$file]) || is_file($file))) {
                return $file;
            }
        }
        return null;
    }

    /**
     * Gives a file's rewritten text. The text is cached as a PHP file that returns it, so that the opcode cache holds it
     * and a request reads no file.
     */
    private static function rewritten(string $file): string
    {
        $changed = filectime($file);
        $cached = __DIR__ . '/rewritten/' . md5("$file $changed " . filemtime($file) . ' ' . filesize($file) . PHP_VERSION) . '.php';
        if (is_file($cached)) {
            return require $cached;
        }
        $source = is_readable($file) ? (string) file_get_contents($file) : '';
        $text = preg_match(self::NOTABLE, $source) && function_exists('token_get_all') ? Rewriter::rewrite($source) : $source;
        $text = $text === $source ? '' : $text;
        // A file's times count only whole seconds. A file that has just changed could change again unnoticed, so it is
        // not cached yet.
        if (max($changed, filemtime($file)) < time() - 1) {
            Report::quietly(static function () use ($cached, $text): void {
                [$draft, $code] = [$cached . getmypid(), '<?php return ' . var_export($text, true) . ';'];
                mkdir(dirname($cached), 0700);
                file_put_contents($draft, $code) === strlen($code) && touch($draft, 1) ? rename($draft, $cached) : unlink($draft);
            });
        }
        return $text;
    }

    public function stream_open(string $url, string $mode, int $options, ?string &$opened): bool
    {
        $opened = substr($url, strlen(self::SCHEME . '://'));
        $this->text = self::$texts[$opened] ?? '';
        return $this->text !== '';
    }

    public function stream_read(int $count): string
    {
        $part = substr($this->text, $this->position, $count);
        $this->position += strlen($part);
        return $part;
    }

    public function stream_eof(): bool
    {
        return $this->position >= strlen($this->text);
    }

    /** @return array<string, int> */
    public function stream_stat(): array
    {
        return ['size' => strlen($this->text)];
    }

    public function stream_set_option(int $option, int $first, ?int $second): bool
    {
        return false;
    }
}

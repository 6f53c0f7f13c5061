<?php

declare(strict_types=1);

namespace Flightdeck;

use ParseError;
use PhpToken;

/** Rewrites a file so that its includes and HTTP calls go through the tracer. Line numbers stay the same. */
final class Rewriter
{
    private const INCLUDES = [T_INCLUDE, T_INCLUDE_ONCE, T_REQUIRE, T_REQUIRE_ONCE];
    private const NO_CALL = [T_OBJECT_OPERATOR, T_NULLSAFE_OBJECT_OPERATOR, T_DOUBLE_COLON, T_FUNCTION, T_NEW, T_ATTRIBUTE];
    private const OPENERS = ['(', '[', '{', T_CURLY_OPEN, T_DOLLAR_OPEN_CURLY_BRACES, T_ATTRIBUTE];

    /** @var list<PhpToken> the tokens that are not space or comment */
    private array $code;
    /** @var array<int, string> */
    private array $before = [];
    /** @var array<int, string> */
    private array $after = [];

    /** @param list<PhpToken> $tokens */
    private function __construct(array $tokens)
    {
        $this->code = array_values(array_filter($tokens, static fn (PhpToken $token): bool => !$token->isIgnorable()));
    }

    public static function rewrite(string $source): string
    {
        try {
            $tokens = PhpToken::tokenize($source, TOKEN_PARSE);
        } catch (ParseError) {
            return $source;
        }
        // A file is left alone if it reads the data after its own __halt_compiler, or has its own functions of these names.
        $names = implode('|', [...Curl::FUNCTIONS, ...array_keys(Streams::CONTEXT_AT)]);
        if (preg_match("/__halt_compiler|^\\s*function\\s+&?curl_|use\\s+function\\s+\\S+\\\\($names)\\b/im", $source)) {
            return $source;
        }
        $rewriter = new self($tokens);
        foreach (array_keys($rewriter->code) as $at) {
            $rewriter->visit($at);
        }
        $text = '';
        foreach ($tokens as $token) {
            $text .= ($rewriter->before[$token->pos] ?? '') . $token->text . ($rewriter->after[$token->pos] ?? '');
        }
        return $text;
    }

    private function visit(int $at): void
    {
        $token = $this->code[$at];
        if ($token->is(self::INCLUDES)) {
            $this->enclose($at + 1, $this->endOf($at + 1, false), ' \Flightdeck\Source::of(', ', __DIR__)');
            return;
        }
        $named = $token->is([T_STRING, T_NAME_FULLY_QUALIFIED]) && $this->is($at + 1, ['(']);
        $declared = $this->is($at - 1, ['&']) && $this->is($at - 2, [T_FUNCTION]);
        if (!$named || $declared || $this->is($at - 1, self::NO_CALL) || $this->is($at + 2, [T_ELLIPSIS]) && $this->is($at + 3, [')'])) {
            return;
        }
        $name = strtolower(ltrim($token->text, '\\'));
        if (in_array($name, Curl::FUNCTIONS, true)) {
            // Xdebug always shows the return value of a built-in function, but shows that of a method only if the value
            // is used. The "null ??" uses it.
            $token->text = ($this->is($at - 1, [';', '{', '}']) ? 'null ?? ' : '') . "\\Flightdeck\\Curl::$name";
        } elseif (isset(Streams::CONTEXT_AT[$name]) && $this->mayBeUrl($at + 2)) {
            // The call stays where it is, because it sets a variable in its caller's scope.
            $last = $this->endOf($at + 2, true);
            $headers = PHP_VERSION_ID >= 80400 ? '\http_get_last_response_headers()' : '$http_response_header ?? null';
            $this->enclose($at, $last + 1, '\Flightdeck\Streams::opened(', ", $headers)");
            $this->enclose($at + 2, $last, "...\\Flightdeck\\Streams::opening('$name', ", ')');
        }
    }

    private function mayBeUrl(int $at): bool
    {
        $elsewhere = $this->is($at, [T_CONSTANT_ENCAPSED_STRING]) && $this->is($at + 1, [',', ')'])
            && preg_match('~^.(/|\.|php:)~', $this->code[$at]->text);
        return !$elsewhere && !$this->is($at, [')', T_DIR, T_FILE]);
    }

    /** @param list<int|string> $kinds */
    private function is(int $at, array $kinds): bool
    {
        $token = $this->code[$at] ?? null;
        return $token !== null && !$token->is([T_ENCAPSED_AND_WHITESPACE, T_INLINE_HTML]) && $token->is($kinds);
    }

    /** Finds the last token of an expression, or of a list of arguments. */
    private function endOf(int $at, bool $list): int
    {
        for ($depth = $questions = 0; $at < count($this->code); $at++) {
            $depth += (int) $this->is($at, self::OPENERS) - (int) $this->is($at, [')', ']', '}']);
            if ($depth === 0 && !$list) {
                $questions += (int) $this->is($at, ['?']) - (int) $this->is($at, [':']);
            }
            if ($depth < 0 || $depth === 0 && !$list && ($questions < 0 || $this->is($at, [';', ',', T_CLOSE_TAG, T_AS, T_DOUBLE_ARROW]))) {
                break;
            }
        }
        return $at - 1;
    }

    private function enclose(int $first, int $last, string $opening, string $closing): void
    {
        [$start, $end] = [$this->code[$first]->pos, $this->code[$last]->pos];
        $this->before[$start] = ($this->before[$start] ?? '') . $opening;
        $this->after[$end] = $closing . ($this->after[$end] ?? '');
    }
}

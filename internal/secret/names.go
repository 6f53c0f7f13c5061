package secret

import (
	"regexp"
	"strings"
)

var (
	wordStart  = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)
	notLetters = regexp.MustCompile(`(?i)%[0-9a-f]{2}|[^a-z]+`)

	// secretName matches the words of a name that holds a secret. Its words are in lower case, with a space between them.
	secretName = regexp.MustCompile(`passw(or)?d|passphrase|passcode|secret($|s| |key)|credential|authoriz|cookie|signature|` +
		`token($|s| )|jwt|bearer|(api|access|private|secret|account|signing|master|license|auth|app)key|` +
		`(^| )(pass|pwd|pw|auth|authentication|sig|hmac|pat|pin|otp|totp|cvv|cvc|sid|salt|csrf|xsrf|assertion)($| )|` +
		`. keys?($| )|sess(ion)? ?id$|(^| )session$|code verifier|card number`)
	// aboutASecret matches a name that only describes a secret, or is no secret despite such a word.
	aboutASecret = regexp.MustCompile(` (type|url|uri|endpoint|path|file|dir|count|length|size|expiry|expires|expiration|in|at|` +
		`timeout|ttl|lifetime|seconds|minutes|hours|days|name|names|enabled|required|policy|mode|scheme|method|provider|` +
		`issuer|audience|authority|domain|host|port|user|username|email|algorithm|version|scope|scopes|status|sock)$|` +
		`(idempotency|partition|primary|foreign|sort|cache|row|routing|public|publishable|group|object|websocket|short) key|` +
		`(max|total|prompt|completion|input|output) tokens|(page|continuation|next|cancellation) token|allow credentials|` +
		`(client|tenant|key|user|secret) id$`)
)

func wordsOf(name string) string {
	spaced := notLetters.ReplaceAllString(wordStart.ReplaceAllString(name, "$1$3 $2$4"), " ")
	return strings.ToLower(strings.TrimSpace(spaced))
}

// isSecretName reports whether a header, field, parameter or variable of this name holds a secret.
func isSecretName(name string) bool {
	const longestName = 120
	if len(name) > longestName {
		return false
	}
	words := wordsOf(name)
	return secretName.MatchString(words) && !aboutASecret.MatchString(words)
}

// looksRandom reports whether a value is a secret although its name is used for other things too.
func looksRandom(name, value string) bool {
	const shortest = 20
	return (strings.EqualFold(name, "key") || strings.EqualFold(name, "code")) &&
		len(value) >= shortest && !strings.ContainsAny(value, " \\")
}

func isSecret(name, value string) bool { return isSecretName(name) || looksRandom(name, value) }

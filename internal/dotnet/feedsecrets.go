package dotnet

// WithoutFeedSecrets removes passwords and tokens from the addresses in one of NuGet's messages.
func WithoutFeedSecrets(message string) string {
	return feedAddress.ReplaceAllStringFunc(message, withoutSecrets)
}

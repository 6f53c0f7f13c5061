package run

import (
	"cmp"

	"flightdeck/internal/dotnet"
	"flightdeck/profiles"
)

// Inputs says which of the user's files the last good build of a profile took in. A nil profile has none.
func (r *Runner) Inputs(profile *profiles.Profile) dotnet.Inputs {
	if profile == nil {
		return dotnet.Inputs{}
	}
	request, err := r.profiles.Get().Request(*profile)
	if err != nil || request.Project == "" {
		return dotnet.Inputs{}
	}
	request.Configuration = cmp.Or(request.Configuration, profiles.DefaultConfiguration)
	return r.builder.Inputs(request)
}

package aspire

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// Request asks for one project to be started. Its Env and Args may hold secrets.
type Request struct {
	// Project is the path of the project file, or of a file-based app.
	Project string
	// Profile names the launch profile. If it is "", the profile that is named as the host's applies, unless NoProfile is set.
	Profile   string
	NoProfile bool
	// Configuration is "" if the host does not say how the project was built.
	Configuration string
	NoDebug       bool
	Env           map[string]string
	// Args, if not nil, replace the profile's arguments.
	Args []string
}

// ParseRequest reads the body of PUT /run_session. Its errors quote none of the body's values.
func ParseRequest(body []byte) (Request, error) {
	type configuration struct {
		Type, Mode    string
		Project       string `json:"project_path"`
		Profile       string `json:"launch_profile"`
		NoProfile     bool   `json:"disable_launch_profile"`
		Configuration string `json:"build_configuration"`
	}
	var sent struct {
		Configurations []configuration `json:"launch_configurations"`
		Env            []struct{ Name, Value string }
		Args           []string
	}
	if err := json.Unmarshal(body, &sent); err != nil {
		if misfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return Request{}, fmt.Errorf("the request's field %q has the wrong type", misfit.Field)
		}
		return Request{}, errors.New("the request is not JSON")
	}
	i := slices.IndexFunc(sent.Configurations, func(c configuration) bool { return c.Type == projectType })
	if i < 0 || !filepath.IsAbs(sent.Configurations[i].Project) {
		return Request{}, errors.New(`the request has no launch configuration of the type "project" with an absolute project_path`)
	}
	chosen := sent.Configurations[i]
	request := Request{
		Project: filepath.Clean(chosen.Project), Profile: chosen.Profile, NoProfile: chosen.NoProfile,
		Configuration: chosen.Configuration, NoDebug: strings.EqualFold(chosen.Mode, modeNoDebug),
		Env: map[string]string{}, Args: sent.Args,
	}
	for _, variable := range sent.Env {
		// The environment includes the host's own, and the endpoint's token is not for the host's projects.
		if variable.Name != "" && !strings.HasPrefix(variable.Name, variablePrefix) {
			request.Env[variable.Name] = variable.Value
		}
	}
	return request, nil
}

// Resource is the name that the host gives the project. The protocol carries it only for OpenTelemetry's sake.
func (r Request) Resource() string {
	if name := strings.TrimSpace(r.Env["OTEL_SERVICE_NAME"]); name != "" {
		return name
	}
	return strings.TrimSuffix(filepath.Base(r.Project), filepath.Ext(r.Project))
}

// Instance tells the replicas of a resource apart, and stays the same when one is restarted. It may be "".
func (r Request) Instance() string {
	for attribute := range strings.SplitSeq(r.Env["OTEL_RESOURCE_ATTRIBUTES"], ",") {
		if id, found := strings.CutPrefix(strings.TrimSpace(attribute), "service.instance.id="); found {
			return id
		}
	}
	return ""
}

// References gives the addresses at which the project reaches other resources, by the resource's name in lower case. They
// are those of the host's proxies, and come in variables such as services__api__http__0.
func (r Request) References() map[string][]string {
	references := map[string][]string{}
	for name, value := range r.Env {
		parts := strings.Split(strings.ToLower(name), "__")
		address, err := url.Parse(value)
		if len(parts) == 4 && parts[0] == "services" && err == nil && address.Host != "" {
			references[parts[1]] = append(references[parts[1]], address.Scheme+"://"+address.Host)
		}
	}
	return references
}

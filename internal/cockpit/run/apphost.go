package run

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
)

// appHostGrace is how long an app host's processes get to end. Its orchestrator removes the containers after the host
// has exited, and a container gets ten seconds.
const appHostGrace = 20 * time.Second

// isAppHost reports whether a launch starts an Aspire app host, by its project or by the program that the project builds.
func (r *Runner) isAppHost(launch *Launch) bool {
	config := launch.Config
	if launch.Kind == AsTest || config.Kind() != launchjson.DotNet || config.Attaches() || config.Remote() {
		return false
	}
	return launch.Plan != nil && launch.Plan.AppHost || slices.ContainsFunc(r.solution.Get().Projects, func(p workspace.Project) bool {
		return p.AppHost && !p.FileBased() && store.Within(filepath.Join(p.Dir(), "bin"), config.Text("program"))
	})
}

// expectProjects has the adapters for an app host's projects start while the host is built. A host may start replicas,
// or only some of the projects that it refers to, so its last run is the best guide to their number.
func (r *Runner) expectProjects(life context.Context, launch *Launch) {
	if launch.Profile == nil {
		return
	}
	request, err := r.profiles.Get().Request(*launch.Profile)
	for _, project := range r.solution.Get().Projects {
		if err != nil || !project.AppHost || project.File != request.Project {
			continue
		}
		count := len(project.References) - len(project.Linked())
		if last, ran := r.lastHosts.Swap(project.File, launch.Run); ran && last.(*Run).Get().Launched {
			count = last.(*Run).hostedProjects()
		}
		r.debugger.ExpectLaunches(life, count, func() bool { return launch.Run.hostedProjects() > 0 })
	}
}

func (r *Run) hostedProjects() (count int) {
	for range r.hosted.Range {
		count++
	}
	return count
}

// startAppHost starts an app host with F5 or on the terminal. Like a service, and unlike other programs there, it is
// asked to end and not killed.
func (r *Run) startAppHost(ctx context.Context, launch *Launch) Outcome {
	family, err := proc.NewFamily()
	if err != nil {
		return Outcome{Err: err}
	}
	defer r.endFamily(family, 0)
	launch.Config.SetEnv(proc.FamilyVariable, family.Mark)
	if launch.Kind == AsF5 {
		return r.startDebugged(ctx, launch, family, "")
	}
	return r.startInTerminal(ctx, launch, func(process *proc.Process) {
		family.Add(process.Pid())
		r.stopFamily(family, process.Pid())
	})
}

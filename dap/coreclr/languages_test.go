//go:build linux

package coreclr_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
)

func TestRazorAndEndpoints(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	s := initialize(t, rig.SDK(t), "Site")
	url := fmt.Sprint("http://127.0.0.1:", rig.FreePort(t))
	s.launch(object{"env": object{"ASPNETCORE_URLS": url, "Logging__Console__LogLevel__Microsoft.AspNetCore.Hosting": "None"}})
	for _, marker := range []string{"view", "component", "endpoint"} {
		s.set(marker, object{})
	}
	since := s.resume("continue", nil)
	s.awaitOutput("stdout", "Now listening")
	statuses := make(chan string, 2)
	go func() {
		for _, path := range []string{"/", "/sum/4"} {
			response, err := http.Get(url + path)
			if err != nil {
				statuses <- err.Error()
				continue
			}
			_ = response.Body.Close()
			statuses <- response.Status
		}
	}()
	s.stops(since, "breakpoint", "view")
	s.gives("greeting", `"ahoy"`, "Request.Path.Value + greeting.Reverse().First()", `"/y"`)
	s.reach("breakpoint", "component")
	s.gives("_count", "4")
	s.reach("breakpoint", "endpoint")
	s.gives("numbers.Where(n => n < count).Sum()", "6")
	since = s.resume("continue", nil)
	same(t, "the responses", []string{<-statuses, <-statuses}, []string{"200 OK", "200 OK"})
	s.do("terminate", nil)
	same(t, "the end", string(s.halt(since).Body), `{"exitCode":0}`)
	same(t, "an entry of both logs", strings.Count(s.output(""), "Now listening"), 1)
	same(t, "entries of the debugger's log alone", strings.Count(s.output("console"), "Request starting"), 2)
}

func TestAnExceptionOutOfAnAsyncMain(t *testing.T) {
	t.Parallel()
	s := initialize(t, rig.SDK(t), "Site")
	s.launch(object{"args": []string{"crash"}, "stopAtEntry": true})
	s.reach("entry", "Program.cs:1")
	s.reach("exception", "async-crash")
	s.gives("args[0] + $exception.Message", `"crashno berth"`)
	same(t, "exit code", s.finish(), 134)
}

func TestFSharp(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	s := initialize(t, rig.SDK(t), "Functional")
	s.launch()
	s.runTo("fsharp-closure")
	s.gives("bonus", "2")
	s.runTo("fsharp")
	s.step("next", "fsharp-next")
	s.gives("total", "6", "boat.Masts + perMast", "5", `$"{boat.Name}!"`, `"Ada!"`)
	s.shows("boat", "Masts = 2", `Name = "Ada"`)
	s.runTo("fsharp-end")
	s.shows("counts", "[0] = 9", "[1] = 6", "_FullList = {int[2]}", "Raw View")
	same(t, "exit code", s.finish(), 0)
}

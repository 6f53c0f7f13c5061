package tracer_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/tracing"
	"flightdeck/internal/tracing/tracer"
)

// Each line of compiledNames has a source file, and then a class, a method and access flags as javac 17, Kotlin 2.3 and
// Scala 3.4 write them. The last field is the name that the call tree shows.
const compiledNames = `Relay.java shop/Relay lambda$serve$0 0x100a Relay.serve.lambda
Relay.java shop/Relay$1 run 1 Relay.anonymous.run
Relay.java shop/Relay$Inner <init> 0 Relay.Inner.new
Relay.java other/Relay run 1 -
Main.kt com/shop/kt/App main$lambda$0 0x1a App.main.lambda
Main.kt com/shop/kt/App$forward$told$1 invokeSuspend 0x11 App.forward.told.lambda
Main.kt com/shop/kt/App$handle$2 invokeSuspend$local 0x1a App.handle.local
Main.kt com/shop/kt/App$handle$2$o$1 run 1 App.handle.o.anonymous.run
Main.kt com/shop/kt/Pricing total$main 0x11 Pricing.total
Main.kt com/shop/kt/Pricing$Base slow$suspendImpl 0x1008 Pricing.Base.slow
Main.kt com/shop/kt/Pricing$Companion make 0x11 Pricing.Companion.make
Main.kt com/shop/kt/Signer sign$default 0x1009 -
Main.kt com/shop/kt/Order <init> 0x1001 -
Main.scala com/shop/sc/Main$ handle$$anonfun$1 0x101a Main.handle.lambda
Main.scala com/shop/sc/Main$ handle$$anonfun$adapted$1 0x104a -
Main.scala com/shop/sc/Main$ local$1 0x1a Main.local
Main.scala com/shop/sc/Main$ <init> 2 -
Main.scala com/shop/sc/Main$$anon$1 applyOrElse 0x11 Main.lambda
Main.scala com/shop/sc/Main$package$ topLevel 1 Main.topLevel
Main.scala com/shop/sc/Order $plus 1 Order.+
Main.scala com/shop/sc/Greeter greet$ 0x1009 -
package.scala com/shop/sc/util/package$ twice 1 util.twice`

func TestKotlinAndScalaAreNamedAsInTheirSource(t *testing.T) {
	t.Parallel()
	classes, sources := t.TempDir(), rig.Dir(t, map[string]string{
		"src/Relay.java":    "package shop;\r\n",
		"src/Main.kt":       "\ufeffpackage com.shop.`kt`\n",
		"src/Main.scala":    "package com.shop\npackage sc\n",
		"src/package.scala": "package com.shop.sc\npackage object util {}\n",
	})
	_, err := run(".", "javac", "-J-XX:TieredStopAtLevel=1", "-sourcepath", "java", "-d", classes,
		"testdata/names/flightdeck/Describe.java")
	rig.Must(t, err)
	command, want := []string{"java", "-cp", classes, "flightdeck.Describe", sources}, ""
	for line := range strings.Lines(compiledNames) {
		fields := strings.Fields(line)
		command, want = append(command, fields[:4]...), want+fields[4]+"\n"
	}
	got, err := run(".", command...)
	rig.Must(t, err)
	same(t, "the names", want, got)
}

func TestTheDebuggersOfJavaAndPHPAreToldToStepThroughTheTracer(t *testing.T) {
	_, configurations := testSystem(t)
	traced := func(name, key string, own any) launchjson.Config {
		c, _ := onPort(t, configurations[name])
		c[key] = own
		tracer.Inject(t.Context(), c, tracer.Run{Progress: func(string) {}})
		return new(adapters.Adapter).Arguments(c, t.TempDir(), t.TempDir())
	}
	java := traced("java", "stepFilters", object{"skipClasses": []any{"own.*"}, "skipSynthetics": true}).Object("stepFilters")
	if skipped := strings.Join(java.List("skipClasses"),
		" "); !strings.HasPrefix(skipped, "own.* flightdeck.* java.* ") || java["skipSynthetics"] != true {
		t.Errorf("Java's filters are %v", java)
	}
	php := traced("php", "skipFiles", []any{"**/vendor/**"})
	folder := filepath.Dir(strings.TrimPrefix(php.List("runtimeArgs")[1], "auto_prepend_file="))
	same(t, "PHP's files", folder+"/** **/vendor/**", strings.Join(php.List("skipFiles"), " "))
}

// A coroutine that resumes does not count as called again, and a method that is called through a bridge does not count as
// calling itself.
func (d deck) coroutine(t *testing.T) {
	request, err := d.c.Hops.Request(t.Context(), d.relay(2, "java", "coroutine").Text("data.trace_id"))
	rig.Must(t, err)
	same(t, "the execution", `Relay.serve 1
. Relay.handle 1
. . Relay.forward 1
. . . Suspending.forward 1
. . . . Suspending.new 1
. . . . Suspending.dispatch 1
. . . . Suspending.invokeSuspend 1
. . . . . Suspending.apply 3
. . . . . Suspending.dispatch 2
. . . . . Suspending.send 1
. . . . . . Relay.forward 1
. . Relay.sign 1
. . . Relay.even 1
`, counted(request.Hops[0]))
}

func counted(hop tracing.Hop) (text string) {
	calls, _ := hop.Execution()
	for _, call := range calls {
		text += fmt.Sprintln(strings.Repeat(". ", call.Depth)+call.Function, call.Count)
	}
	return text
}

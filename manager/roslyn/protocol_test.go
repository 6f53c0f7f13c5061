package roslyn_test

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

func TestMalformedRequestsAreAnsweredUnderTheirIDs(t *testing.T) {
	sdk := rig.SDK(t)
	assembly, err := sdk.Compile(t.Context(), roslyn.Program(), func(string) {})
	rig.Must(t, err)
	server, stdin, stdout, err := proc.Pipes(sdk.Command(assembly, sdk.Dir()))
	rig.Must(t, err)
	defer server.Kill()
	defer func() { _, _ = stdin.Close(), stdout.Close() }()
	answers := bufio.NewReader(stdout)
	for _, c := range [][2]string{
		{`"id":1`, `"id":1,"error":{"code":-32600`},
		{`"id":2,"method":"tools/call"`, `"id":2,"error":{"code":-32602`},
		{`"method":"notifications/cancelled"`, ""},
		{`"id":3,"method":"ping"`, `"id":3,"result"`},
	} {
		_, err := fmt.Fprintf(stdin, `{"jsonrpc":"2.0",%s}`+"\n", c[0])
		rig.Must(t, err)
		if c[1] == "" {
			continue
		}
		if answer, _ := answers.ReadString('\n'); !strings.Contains(answer, c[1]) {
			t.Errorf("%s gave %s", c[0], answer)
		}
	}
}

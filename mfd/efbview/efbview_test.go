package efbview_test

import (
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/mfd"
	"flightdeck/mfd/efbview"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestATypeIsFoundWithWhatDependsOnIt(t *testing.T) {
	rig.Slow(t)
	c := viewtest.TrustedCockpit(t, viewtest.Program(t, map[string]string{
		"App/Money.cs":   "public class Money { }",
		"App/Order.cs":   "public class Order { public Money Total = new Money(); }",
		"App/Program.cs": "class Program { static void Main() { new Order(); } }",
	}))
	s := viewtest.MFD(t, c, func(w *mfd.Window) { efbview.Add(w, c.EFB, c.Modes, c.Analysis, c.Documents, c.Coverage) })
	s.AwaitText("1 project, 3 types")

	s.Press("Ctrl+F")
	s.Type("money")
	s.Press("Enter")
	s.AwaitText("Money | App/Money.cs | USED BY | Order")
	s.Press("D")
	s.AwaitText("DIRECTLY | Order | App | THROUGH OTHERS | Program")
	s.Press("Enter")
	s.Await("the type's file to be opened", func() bool { return c.Documents.Cursor.Get().File == c.Abs("App/Money.cs") })

	s.Click("GlobalMap")
	s.Answer("DeepScan")
	s.Await("the EFB's profile to change", func() bool { return c.Modes.Get().MFD.ID == "DeepScan" })
}

package servicesview

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/system"
	"flightdeck/ui"
)

const (
	requestsTitle = "Requests"
	keptWidth     = 250
	answerWidth   = 420
	methodWidth   = 70
)

// serviceRequests sends requests to the selected service, and lists those that it keeps.
type serviceRequests struct {
	page          *Page
	kept          []system.Exchange
	list, answer  *ui.List
	method, send  *ui.Button
	path          *ui.Entry
	headers, body *ui.LinesEntry
	target        *ui.Label
	outcome       *ui.Label

	service string
	shown   system.Exchange
	// masked is shown with its secrets masked. A long answer is masked in the background.
	masked             system.Exchange
	masking, unmasking ui.Request
	// secrets is the id of the kept request whose secrets the masks in the form stand for.
	secrets string
	// filled is the text of the form as it was filled in from a kept request.
	filled      [3]string
	lines       []string
	withHeaders bool
	request     ui.Request
	sending     bool
}

func (p *Page) newRequests() ui.Tab {
	r := &serviceRequests{
		page: p, path: ui.NewEntry("/path?query"), headers: ui.NewLinesEntry("Header: value", 2),
		body:   ui.NewLinesEntry("Body", 2),
		target: ui.NewLabel("", ui.Muted).Small().Stretch(), outcome: ui.NewLabel("", ui.Muted).Stretch(),
	}
	p.requests = r
	r.headers.TextStyle.Monospace, r.body.TextStyle.Monospace = true, true
	r.method, r.send = ui.NewButton(p.Surface, http.MethodGet, r.pickMethod), ui.NewButton(p.Surface, "Send", r.submit)
	r.path.OnSubmitted = func(string) { r.submit() }
	r.list = ui.NewList(func() int { return len(r.kept) }, r.cells)
	r.list.OnActivate, r.list.OnKey = func(i int) { r.showKept(r.kept[i]) }, r.key
	r.list.Surface, r.list.Tip = p.Surface, func(i int) string { return p.Host.Secrets.Veil().Text(r.kept[i].URL) }
	r.answer = ui.NewList(func() int { return len(r.lines) }, func(i int) []ui.Cell {
		return []ui.Cell{{Text: r.lines[i], Mono: true, Grow: true}}
	})
	r.answer.Height, r.answer.Surface, r.answer.Tip = ui.LogRowHeight, p.Surface, func(i int) string { return r.lines[i] }
	headers := ui.NewButton(p.Surface, "Headers", func() {
		r.withHeaders = !r.withHeaders
		r.drawAnswer()
	})
	copyBody := ui.NewButton(p.Surface, "Copy", func() { ui.Copy(strings.Join(r.lines, "\n")) })
	form := ui.Inset(ui.Gap/2, ui.Gap/2,
		ui.Column(ui.Gap/2, r.target, ui.Row(ui.Gap/2, ui.Sized(methodWidth, 0, r.method), ui.Grow(r.path), r.send),
			r.headers, ui.Grow(r.body)))
	answer := ui.Column(0, ui.Inset(ui.Gap, ui.Gap/2, ui.Row(ui.Gap/2, ui.Grow(r.outcome), p.RevealButton(), headers, copyBody)),
		ui.Grow(r.answer))
	p.onSelect = append(p.onSelect, r.follow)
	ui.Watch(p.Surface, p.model.Requests, func([]system.Exchange) { r.follow() })
	ui.Watch(p.Surface, p.Host.Secrets.Revealed, func(bool) {
		r.showAnswer(r.shown)
		r.veilForm()
	})
	return ui.Tab{
		Title: requestsTitle, Content: ui.NewSplit(ui.NewSplit(form, ui.Right, answerWidth, answer), ui.Left,
			keptWidth, r.list),
		Focus: func() {
			r.follow()
			p.Focus(r.path)
			r.path.TypedShortcut(&fyne.ShortcutSelectAll{})
		},
	}
}

// follow lists the requests to the selected service, or to all services if none is selected.
func (r *serviceRequests) follow() {
	p := r.page
	service, found := p.list.Find(p.selected)
	r.kept = slices.DeleteFunc(slices.Clone(p.model.Requests.Get()), func(x system.Exchange) bool {
		return found && x.Request.Service != service.Name
	})
	if found && service.Name != r.service {
		r.cancel()
		r.fill(append(slices.Clip(r.kept), system.Exchange{})[0])
	}
	r.service = service.Name
	r.showTarget()
	if i := slices.IndexFunc(r.kept, func(x system.Exchange) bool { return x.Request.Same(r.shown.Request) }); i >= 0 {
		r.list.Select(i)
	} else {
		r.list.Unselect()
	}
}

func (r *serviceRequests) showTarget() {
	switch service, found := r.page.list.Find(r.service); {
	case !found:
		r.target.Set("Select a service to send to", ui.Muted)
	case service.Address == "":
		r.target.Set(service.Name+" has no host yet: give it one above", ui.Amber)
	default:
		r.target.Set("To "+service.Name+", at "+service.Address, ui.Muted)
	}
	r.send.SetEnabled(r.service != "")
}

func (r *serviceRequests) showKept(x system.Exchange) {
	r.page.selectService(x.Request.Service)
	r.cancel()
	r.fill(x)
	r.follow()
}

func (r *serviceRequests) fill(x system.Exchange) {
	r.secrets = x.Request.Secrets
	r.fillForm(x.Request)
	r.showAnswer(x)
	r.veilForm()
}

func (r *serviceRequests) fillForm(request system.Request) {
	r.setMethod(cmp.Or(request.Method, http.MethodGet))
	r.path.Fill(request.Path)
	r.headers.SetText(system.FormatHeaders(request.Headers))
	r.body.SetText(request.Body)
	r.filled = r.formText()
}

func (r *serviceRequests) formText() [3]string {
	return [3]string{r.path.Text, r.headers.Text, r.body.Text}
}

// veilForm shows or masks the secrets of the kept request in the form, unless the person has edited the form.
func (r *serviceRequests) veilForm() {
	r.unmasking.Cancel()
	kept := r.shown.Request
	if kept.Secrets == "" {
		return
	}
	revealed := r.page.Host.Secrets.Revealed.Get()
	ui.Load(r.page.Surface, &r.unmasking, func(ctx context.Context) (system.Request, error) {
		if revealed {
			return r.page.model.Unmasked(ctx, kept), nil
		}
		return kept, nil
	}, func(request system.Request, _ error) {
		if r.formText() == r.filled {
			r.fillForm(request)
		}
	})
}

// RevealButton makes a button that reveals or masks secrets.
func (p *Page) RevealButton() *ui.Button {
	button := p.CommandButton("", "secrets.reveal")
	button.Tip = func() string {
		return "Passwords, keys and tokens are masked for you and for agents, unless you reveal them"
	}
	ui.Watch(p.Surface, p.Host.Secrets.Revealed, func(revealed bool) {
		button.Text, button.Tone = "Reveal", ui.Ink
		if revealed {
			button.Text, button.Tone = "Mask", ui.Amber
		}
		button.Refresh()
	})
	return button
}

func (r *serviceRequests) setMethod(method string) {
	r.method.Text = method
	r.method.Refresh()
}

func (r *serviceRequests) pickMethod() {
	var items []ui.Item
	for _, method := range strings.Fields("GET POST PUT PATCH DELETE HEAD OPTIONS") {
		items = append(items, ui.Item{Label: method, Run: func() { r.setMethod(method) }})
	}
	r.page.Pick(ui.Picker{Placeholder: "Method", Items: items})
}

func (r *serviceRequests) cells(i int) []ui.Cell {
	x := r.kept[i]
	status := "failed"
	if x.Status != 0 {
		status = fmt.Sprint(x.Status)
	}
	return []ui.Cell{
		{
			Text: x.Request.Method + " " + x.Request.Path, Grow: true,
		}, {Text: status, Tone: toneOf(x)}, {Text: took(x), Tone: ui.Muted},
	}
}

func toneOf(x system.Exchange) ui.Tone {
	switch {
	case x.Err != "" || x.Status >= http.StatusInternalServerError:
		return ui.Red
	case x.Status >= http.StatusBadRequest:
		return ui.Amber
	}
	return ui.Green
}

func took(x system.Exchange) string {
	if x.Duration.Seconds() >= 1 {
		return fmt.Sprintf("%.1f s", x.Duration.Seconds())
	}
	return fmt.Sprint(x.Duration.Milliseconds(), " ms")
}

// key lets Enter send a kept request again, and Delete forget it.
func (r *serviceRequests) key(key fyne.KeyName) bool {
	switch i := r.list.Selected(); {
	case key == fyne.KeyDelete && i >= 0:
		request := r.kept[i].Request
		r.page.Perform(func(context.Context) error { return r.page.model.Forget(request) }, nil)
	case key == fyne.KeyReturn && i >= 0:
		r.submit()
	case r.list.HandleKey(key) && r.list.Selected() >= 0:
		r.showKept(r.kept[r.list.Selected()])
	}
	return true
}

// cancel stops waiting for an answer.
func (r *serviceRequests) cancel() {
	r.request.Cancel()
	r.sending, r.send.Text = false, "Send"
	r.page.Tabs.Pages.Refresh()
}

func (r *serviceRequests) submit() {
	if r.sending {
		r.cancel()
		r.outcome.Set("Cancelled", ui.Muted)
		return
	}
	headers, err := system.ParseHeaders(r.headers.Text)
	r.showTarget()
	if err != nil {
		r.outcome.Set(ui.Sentence(err.Error()), ui.Amber)
	}
	if err != nil || r.service == "" {
		return
	}
	request := system.Request{
		Service: r.service, Method: r.method.Text, Path: r.path.Text, Headers: headers, Body: r.body.Text, Secrets: r.secrets,
	}
	r.showAnswer(system.Exchange{})
	r.sending, r.send.Text = true, "Cancel"
	r.showWait()
	r.page.Tabs.Pages.Refresh()
	ui.Load(r.page.Surface, &r.request, func(ctx context.Context) (system.Exchange, error) {
		return r.page.model.Send(ctx, request)
	}, func(x system.Exchange, err error) {
		r.cancel()
		if err != nil {
			x.Err = err.Error()
		}
		r.secrets = cmp.Or(x.Request.Secrets, r.secrets)
		r.showAnswer(x)
		r.follow()
	})
}

// showWait says why a request that has been sent has no answer yet.
func (r *serviceRequests) showWait() {
	if !r.sending {
		return
	}
	services := r.page.list.Services
	if i := slices.IndexFunc(services, func(s system.Service) bool { return s.State == system.Paused }); i >= 0 {
		r.outcome.Set("Held: "+services[i].Name+" is paused", ui.Magenta)
	} else {
		r.outcome.Set("Waiting for the answer…", ui.Muted)
	}
}

func (r *serviceRequests) showAnswer(x system.Exchange) {
	const maskedAtOnce = 32 << 10
	veil := r.page.Host.Secrets.Veil()
	r.masking.Cancel()
	r.shown = x
	if len(x.Body) > maskedAtOnce {
		ui.Load(r.page.Surface, &r.masking, func(context.Context) (system.Exchange, error) { return x.Shown(veil), nil },
			func(masked system.Exchange, _ error) {
				r.masked = masked
				r.drawAnswer()
			})
		return
	}
	r.masked = x.Shown(veil)
	r.drawAnswer()
}

func (r *serviceRequests) drawAnswer() {
	x := r.masked
	r.lines = nil
	if x.Err != "" {
		r.lines = ui.Wrap(x.Err, answerWidth-2*ui.Gap, ui.SmallSize, fyne.TextStyle{Monospace: true})
	}
	if r.withHeaders && len(x.Headers) > 0 {
		r.lines = append(r.lines, strings.Split(system.FormatHeaders(x.Headers)+"\n", "\n")...)
	}
	if x.Body != "" {
		r.lines = append(r.lines, strings.Split(x.Formatted(), "\n")...)
	}
	if x.Cut {
		r.lines = append(r.lines, "… and more, which is not kept")
	}
	switch {
	case x.Status != 0:
		r.outcome.Set(fmt.Sprintf("%d %s, %s", x.Status, http.StatusText(x.Status), took(x)), toneOf(x))
	case x.Err != "":
		r.outcome.Set("No answer", ui.Red)
	default:
		r.outcome.Set("", ui.Muted)
	}
	r.answer.Select(0)
	r.answer.Unselect()
}

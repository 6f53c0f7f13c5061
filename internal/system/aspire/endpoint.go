// Package aspire serves the protocol by which an Aspire app host has an IDE start its projects.
//
// The host's orchestrator opens one WebSocket for notifications, and then sends a PUT for each project and a DELETE to stop
// it. Each request has the goroutine that net/http gives it, and the WebSocket's goroutine writes all notifications.
package aspire

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	variablePrefix = "DEBUG_SESSION_"
	projectType    = "project"
	modeNoDebug    = "NoDebug"
	info           = `{"protocols_supported":["2024-03-03","2024-04-23","2025-10-01"],"supported_launch_configurations":["project"]}`

	// maxRequest is far more than an operating system takes as a program's environment and arguments.
	maxRequest = 8 << 20
	// answerWithin is half of the time after which the orchestrator gives a project up. A slower start, as with a long
	// build, is accepted then, and a failure is reported as the end of its session.
	answerWithin = time.Minute
	headerLimit  = 30 * time.Second
)

// ErrForeign refuses a project that the endpoint may not start.
var ErrForeign = errors.New("it is no project of this workspace")

// Launcher starts the projects that a host asks for.
type Launcher interface {
	// Launch returns once the project's process runs, and reports the rest of its life to the session. The end of ctx, also
	// after Launch has returned, asks for the project to be stopped. After an error, the session needs no End.
	Launch(ctx context.Context, request Request, session *Session) error
	// Refused is told why a request could not even be read.
	Refused(err error)
}

// Endpoint serves one run of an app host. It listens on loopback, and answers only requests that carry its token.
type Endpoint struct {
	launcher    Launcher
	token       string
	certificate tls.Certificate
	port        int
	server      *http.Server
	outbox      *outbox

	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	sessions map[string]*Session
}

// Listen starts an Endpoint, which Close ends.
func Listen(launcher Launcher) (*Endpoint, error) {
	certificate, err := newCertificate()
	if err != nil {
		return nil, fmt.Errorf("make a certificate for the app host: %w", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("listen for the app host: %w", err)
	}
	e := &Endpoint{
		launcher: launcher, token: rand.Text(), certificate: certificate, port: listener.Addr().(*net.TCPAddr).Port,
		outbox: newOutbox(), sessions: map[string]*Session{},
	}
	e.life, e.end = context.WithCancel(context.Background())
	routes := http.NewServeMux()
	routes.HandleFunc("GET /info", func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, []byte(info)) })
	routes.HandleFunc("GET /run_session/notify", func(w http.ResponseWriter, r *http.Request) { e.outbox.serve(e.life, w, r) })
	routes.HandleFunc("PUT /run_session", e.create)
	routes.HandleFunc("DELETE /run_session/{id}", e.delete)
	e.server = &http.Server{
		Handler: e.guard(routes), ReadHeaderTimeout: headerLimit, ErrorLog: log.New(io.Discard, "", 0),
	}
	secured := tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
	e.running.Go(func() { _ = e.server.Serve(secured) })
	return e, nil
}

// Variables are what the app host needs in its environment. debug says how it is to ask for its projects.
func (e *Endpoint) Variables(debug bool) map[string]string {
	mode := modeNoDebug
	if debug {
		mode = "Debug"
	}
	return map[string]string{
		variablePrefix + "PORT":               e.address(), // the dashboard refuses a bare port
		variablePrefix + "TOKEN":              e.token,
		variablePrefix + "SERVER_CERTIFICATE": base64.StdEncoding.EncodeToString(e.certificate.Certificate[0]),
		variablePrefix + "INFO":               info,
		variablePrefix + "RUN_MODE":           mode,
	}
}

func (e *Endpoint) address() string { return fmt.Sprint("localhost:", e.port) }

// Close ends the endpoint, and the context of every launch.
func (e *Endpoint) Close() {
	e.mu.Lock()
	e.end()
	e.mu.Unlock()
	_ = e.server.Close()
	e.running.Wait()
}

func (e *Endpoint) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+e.token)) != 1 {
			refuse(w, http.StatusUnauthorized, "Unauthorized", errors.New("send DEBUG_SESSION_TOKEN as a bearer token"))
			return
		}
		e.mu.Lock()
		open := e.life.Err() == nil
		if open {
			e.running.Add(1)
			defer e.running.Done()
		}
		e.mu.Unlock()
		if open {
			next.ServeHTTP(w, r)
		} else {
			refuse(w, http.StatusServiceUnavailable, "Closed", errors.New("the app host's run is over"))
		}
	})
}

func (e *Endpoint) create(w http.ResponseWriter, r *http.Request) {
	var request Request
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	if err == nil {
		request, err = ParseRequest(body)
	}
	if err != nil {
		e.launcher.Refused(err)
		refuse(w, http.StatusBadRequest, "InvalidRequest", err)
		return
	}
	ctx, session := e.newSession()
	launched := make(chan error, 1)
	e.running.Go(func() {
		err := e.launcher.Launch(ctx, request, session)
		launched <- err
		if err != nil {
			session.Log(true, err.Error())
			session.End(new(1))
		}
	})
	select {
	case err = <-launched:
	case <-time.After(answerWithin):
	case <-r.Context().Done(): // nobody would know of the project
		session.stop()
		return
	}
	switch {
	case errors.Is(err, ErrForeign):
		refuse(w, http.StatusForbidden, "ProjectNotFound", err)
	case err != nil:
		refuse(w, http.StatusInternalServerError, "LaunchFailed", err)
	default:
		w.Header().Set("Location", "https://"+e.address()+"/run_session/"+session.id)
		answer(w, http.StatusCreated, nil)
		session.announce()
	}
}

func (e *Endpoint) newSession() (context.Context, *Session) {
	ctx, stop := context.WithCancel(e.life)
	session := &Session{id: rand.Text(), outbox: e.outbox, stop: stop}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sessions[session.id] = session
	context.AfterFunc(ctx, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.sessions, session.id)
	})
	return ctx, session
}

// delete answers at once. The orchestrator then waits for the session's end to be reported.
func (e *Endpoint) delete(w http.ResponseWriter, r *http.Request) {
	e.mu.Lock()
	session := e.sessions[r.PathValue("id")]
	e.mu.Unlock()
	if session == nil {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	answer(w, http.StatusOK, nil)
	session.stop()
}

// answer sends a whole answer now, so that it is under way before any notification that follows from it.
func answer(w http.ResponseWriter, status int, body []byte) {
	if len(body) > 0 {
		w.Header().Set("Content-Type", "application/json")
	}
	w.Header().Set("Content-Length", fmt.Sprint(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
	_ = http.NewResponseController(w).Flush()
}

func refuse(w http.ResponseWriter, status int, code string, err error) {
	body, _ := json.Marshal(map[string]any{"error": map[string]any{"code": code, "message": err.Error(), "details": []string{}}})
	answer(w, status, body)
}

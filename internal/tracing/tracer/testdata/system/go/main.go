package main

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"

	"relay/sign"
)

func forward(route string) string {
	first, body, _ := strings.Cut(route, "\n")
	request, _ := http.NewRequest(http.MethodPost, strings.Fields(first)[1], strings.NewReader(body))
	for _, header := range strings.Fields(first)[2:] {
		request.Header.Set("Traceparent", header)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	told, _ := io.ReadAll(response.Body)
	return string(told)
}

func handle(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.URL.Query().Get("id"))
	route, _ := io.ReadAll(r.Body)
	told := ""
	if len(route) > 0 {
		done := make(chan string) // step from here
		go func() {
			done <- forward(string(route))
		}()
		told = <-done
	}
	name := sign.Sign(id)
	io.WriteString(w, name+told)
}

func main() {
	http.HandleFunc("/relay", handle)
	http.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		io.Copy(w, io.LimitReader(bytes.NewReader(body), 1<<30))
	})
	http.HandleFunc("/stream", func(w http.ResponseWriter, _ *http.Request) {
		for i := byte(0); i < 48; i++ {
			w.Write(bytes.Repeat([]byte{'0' + i}, 65536))
			w.(http.Flusher).Flush()
		}
	})
	panic(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}

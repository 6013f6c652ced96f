package provider_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/provider"
	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/model"
)

type starter func(providertest.Cleaner, providertest.Handler) *providertest.Server

func openAI(quirks providertest.Quirk) starter {
	return func(t providertest.Cleaner, h providertest.Handler) *providertest.Server {
		return providertest.OpenAI(t, h, quirks)
	}
}

// conform runs a case against every kind of provider.
func conform(t *testing.T, run func(t *testing.T, start starter)) {
	t.Parallel()
	for name, start := range map[string]starter{"openai": openAI(0), "fastgpt v1": providertest.FastGPTv1, "fastgpt v2": providertest.FastGPTv2} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, start)
		})
	}
}

func TestEachPieceArrivesBeforeTheNextIsWritten(t *testing.T) {
	conform(t, func(t *testing.T, start starter) {
		heard := make(chan struct{}, 2)
		s := start(t, func(_ *providertest.Request, w *providertest.Writer) {
			w.Think("hm")
			w.Text("", "你好")
			w.Wait(heard)
			w.Text(", world")
		})
		var pieces []string
		reply, err := requestTo(s).send(t.Context(), func(piece string) {
			pieces = append(pieces, piece)
			heard <- struct{}{}
		})
		if err != nil || !slices.Equal(pieces, []string{"你好", ", world"}) || reply.Thinking != "hm" || reply.Usage != providertest.DefaultUsage {
			t.Errorf("got %q, %+v, %v", pieces, reply, err)
		}
	})
}

func TestTheRequestCarriesHistoryKeyAndTrace(t *testing.T) {
	conform(t, func(t *testing.T, start starter) {
		s := start(t, providertest.Say("ok"))
		request := requestTo(s)
		expectText(t, request, "ok")
		got := s.Requests()[0]
		sameMessage := func(a, b model.Message) bool { return a.Role == b.Role && a.Text == b.Text }
		parent := regexp.MustCompile("^00-" + event.TraceText(request.Trace) + "-[0-9a-f]{16}-01$")
		if !slices.EqualFunc(got.Messages, request.Messages, sameMessage) || !parent.MatchString(got.Header.Get("Traceparent")) ||
			got.Header.Get("Authorization") != "Bearer "+request.Provider.APIKey || got.Cancelled() {
			t.Errorf("got %v and %s", got.Header, got.Body)
		}
	})
}

func TestThinkingInTagsIsNeverText(t *testing.T) {
	conform(t, func(t *testing.T, start starter) {
		letters := strings.Split("<think>a < b</think>\n\n1 <t 2<think>c</think> <", "")
		if reply := expectText(t, requestTo(start(t, providertest.Say(letters...))), "1 <t 2 <"); reply.Thinking != "a < bc" {
			t.Errorf("it thought %q", reply.Thinking)
		}
		expectText(t, requestTo(start(t, providertest.Say("<think>never closed</thi"))), "")
	})
}

func TestAConnectionIsUsedAgain(t *testing.T) {
	conform(t, func(t *testing.T, start starter) {
		s := start(t, providertest.Say("ok"))
		client := provider.Connect(s.Provider(), providertest.Loopback)
		const replies = 10
		for range replies {
			if _, err := client.Complete(t.Context(), requestTo(s).Request, func(string) {}); err != nil {
				t.Fatal(err)
			}
		}
		// An idle connection is dropped after a few seconds, for which a busy machine may stall.
		if s.Connections() > replies/2 {
			t.Errorf("%d replies took %d connections", replies, s.Connections())
		}
	})
}

func TestCancellingStopsTheProvider(t *testing.T) {
	conform(t, func(t *testing.T, start starter) {
		for _, before := range []string{"", "so far"} {
			ctx, cancel := context.WithCancel(t.Context())
			s := start(t, func(_ *providertest.Request, w *providertest.Writer) {
				if before == "" {
					cancel()
				} else {
					w.Text(before)
				}
				w.Wait(nil)
			})
			if reply, err := requestTo(s).send(ctx, func(string) { cancel() }); !errors.Is(err, context.Canceled) || reply.Text != before {
				t.Errorf("got %+v, %v", reply, err)
			}
			eventually(t, s.Requests()[0].Cancelled)
		}
	})
}

func TestHeartbeatsDoNotBreakASilence(t *testing.T) {
	conform(t, func(t *testing.T, start starter) {
		s := start(t, func(_ *providertest.Request, w *providertest.Writer) {
			for w.Context().Err() == nil {
				w.Heartbeat()
				time.Sleep(5 * time.Millisecond)
			}
		})
		request := requestTo(s)
		request.Provider.Timeouts.FirstToken = time.Second
		expectFailure(t, request, model.TimedOut)
		eventually(t, func() bool { return s.Cancelled() == 1 })
	})
}

func TestASlowListenerIsNoSilence(t *testing.T) {
	conform(t, func(t *testing.T, start starter) {
		heard := make(chan struct{})
		request := requestTo(start(t, func(_ *providertest.Request, w *providertest.Writer) {
			w.Text("a")
			w.Wait(heard)
		}))
		request.Provider.Timeouts.Gap = 2 * time.Second
		if _, err := request.send(t.Context(), func(string) {
			time.Sleep(request.Provider.Timeouts.Gap + 100*time.Millisecond)
			close(heard)
		}); err != nil {
			t.Error(err)
		}
	})
}

func TestFailuresHaveCodesAndKeepTheTextSoFar(t *testing.T) {
	conform(t, func(t *testing.T, start starter) {
		for status, want := range map[int]model.Code{401: model.Unauthorized, 402: model.Unauthorized, 429: model.RateLimited, 409: model.Failed, 500: model.Failed} {
			for _, before := range [][]string{nil, {"so far"}} {
				s := start(t, func(_ *providertest.Request, w *providertest.Writer) {
					w.Text(before...)
					w.Fail(status)
				})
				if reply, _ := expectFailure(t, requestTo(s), want); reply.Text != strings.Join(before, "") || len(s.Requests()) != 1 {
					t.Errorf("%d: got %+v after %d requests", status, reply, len(s.Requests()))
				}
			}
		}
		request := requestTo(start(t, providertest.Say("ok")))
		request.Provider.APIKey = providertest.WrongKey
		expectFailure(t, request, model.Unauthorized)
	})
}

func TestACutMalformedOrHugeStreamIsBroken(t *testing.T) {
	conform(t, func(t *testing.T, start starter) {
		megabyte := strings.Repeat("a", 1<<20)
		for name, spoil := range map[string]func(*providertest.Writer){
			"cut":           (*providertest.Writer).End,
			"dropped":       (*providertest.Writer).Drop,
			"malformed":     func(w *providertest.Writer) { w.Raw("data: {\"choices\":[\n\n") },
			"huge frame":    func(w *providertest.Writer) { w.Raw(": " + strings.Repeat(megabyte, 4) + "\n\n") },
			"huge text":     func(w *providertest.Writer) { w.Text(megabyte, megabyte) },
			"huge thinking": func(w *providertest.Writer) { w.Think(megabyte + megabyte) },
		} {
			t.Run(name, func(t *testing.T) {
				expectFailure(t, requestTo(start(t, func(_ *providertest.Request, w *providertest.Writer) {
					w.Text("a")
					w.Call("find", "{}")
					spoil(w)
				})), model.Broken)
			})
		}
	})
}

func TestEgressIsObeyedAndNoRedirectFollowed(t *testing.T) {
	conform(t, func(t *testing.T, start starter) {
		s := start(t, providertest.Say("ok"))
		request := requestTo(s)
		request.Egress = &catalog.Egress{}
		expectFailure(t, request, model.Unreachable)

		var asked atomic.Int64
		moved := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			asked.Add(1)
			http.Redirect(w, r, s.URL+"/chat/completions", http.StatusTemporaryRedirect)
		}))
		defer moved.Close()
		request = requestTo(s)
		request.Provider.URL = moved.URL
		if _, failure := expectFailure(t, request, model.Failed); failure.Status != http.StatusTemporaryRedirect || asked.Load() != 1 || s.Connections() > 0 {
			t.Errorf("got %+v and %d connections", failure, s.Connections())
		}
	})
}

package bus

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"
	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/countersign-engine/countersign/commands/write"
)

// Receivers are what messages lead to. write.Broker and turn.Signals say which leads to which.
type Receivers struct {
	Take          func(ctx context.Context, hint write.Hint) (started bool)
	Execute       func(claim uuid.UUID)
	Wake          func(command uuid.UUID)
	Wanted, Moved func(turn uuid.UUID)
}

// Route starts delivering messages and publishing facts. It does so until stop is called.
func (b *Bus) Route(to Receivers) (stop func(), err error) {
	router, err := message.NewRouter(message.RouterConfig{}, routerLog{logger: b.logger, sometimes: &rate.Sometimes{Interval: 10 * time.Second}})
	if err != nil {
		return nil, err
	}
	router.AddMiddleware(middleware.Recoverer)
	execute := func(claim uuid.UUID) {
		b.handedOver.clear()
		to.Execute(claim)
	}
	for subject, receive := range map[string]func(uuid.UUID){"node." + b.node: execute, concluded: to.Wake, wanted: to.Wanted, moved: to.Moved} {
		signals, err := b.signals(b.subject(subject))
		if err != nil {
			return nil, err
		}
		router.AddConsumerHandler(subject, subject, signals, withID(receive))
	}
	router.AddConsumerHandler("work", "work", b.work(), withHint(to.Take))
	if b.PublishesFacts() {
		router.AddHandler("facts", "log", b.outbox(), b.subject("facts"), publisher{b}, b.facts)
	}

	ended := make(chan error, 1)
	go func() { ended <- router.Run(context.Background()) }()
	select {
	case err := <-ended:
		return nil, err
	case <-router.Running():
		return func() {
			_ = router.Close() // It logs its own errors.
			<-ended
		}, nil
	}
}

func withID(receive func(uuid.UUID)) message.NoPublishHandlerFunc {
	return func(m *message.Message) error {
		id, err := uuid.FromBytes(m.Payload)
		if err == nil {
			receive(id)
		}
		return err
	}
}

func withHint(receive func(context.Context, write.Hint) bool) message.NoPublishHandlerFunc {
	return func(m *message.Message) error {
		var hint write.Hint
		if json.Unmarshal(m.Payload, &hint) != nil {
			return errors.New("a message on the work queue is not a hint")
		}
		if !receive(m.Context(), hint) {
			m.Nack()
		}
		return nil
	}
}

// routerLog keeps only the router's errors, and not every one of a run.
type routerLog struct {
	watermill.NopLogger
	logger    *slog.Logger
	sometimes *rate.Sometimes
}

func (l routerLog) Error(_ string, err error, _ watermill.LogFields) {
	if !errors.Is(err, context.Canceled) {
		l.sometimes.Do(func() { l.logger.Warn("a message could not be routed", "error", err) })
	}
}

func (l routerLog) With(watermill.LogFields) watermill.LoggerAdapter { return l }

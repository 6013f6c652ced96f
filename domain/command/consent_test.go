package command_test

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
)

func TestConfirmKeepsWhoAgreedToWhat(t *testing.T) {
	got := given(t, prepare).when(confirm).then(command.Confirmed, command.TypeConfirmed).Confirmation
	want := command.Consent{User: patient.User, Summary: prepare.Preparation.Content.Summary}
	if got.Content != want || got.By != patient.Actor || got.Digest != digest || !got.StartBy.Equal(start.Add(startWithin)) {
		t.Errorf("confirmation = %+v", got)
	}
}

func TestPrepareAndConfirmTogetherAreAllOrNothing(t *testing.T) {
	given(t).when(prepare, confirm).then(command.Confirmed, command.TypePrepared, command.TypeConfirmed)
	given(t).when(prepare, confirmUnder(revoked)).thenRefused(identity.ErrRevoked, command.None)
}

func TestACommandIsPreparedOnce(t *testing.T) {
	if s := given(t, prepare).when(prepare); s.refusal == nil || len(s.events) > 0 {
		t.Errorf("got %v, %v; want a refusal", s.events, s.refusal)
	}
}

func TestAConfirmationWorksOnce(t *testing.T) {
	otherKey, otherDigest := confirm, confirm
	otherKey.Key, otherDigest.Digest = "other", "other"

	given(t, prepare).when(otherDigest).thenRefused(command.ErrDigestMismatch, command.Prepared)
	given(t, prepare, confirm).when(confirm).then(command.Confirmed)
	given(t, prepare, confirm).when(otherDigest).thenRefused(command.ErrKeyReused, command.Confirmed)
	given(t, prepare, confirm, take).when(otherKey).thenNotPending(command.Executing)
	given(t, prepare, confirm, take, record(accepted)).after(time.Hour).when(confirm).then(command.Succeeded)
}

func TestConfirmNeedsPresentAuthority(t *testing.T) {
	for name, c := range map[string]struct {
		authority identity.Authority
		want      error
	}{
		"user revoked":    {revoked, identity.ErrRevoked},
		"tool revoked":    {revoke(granted, identity.Target{Client: "kiosk", Tool: "book"}), identity.ErrRevoked},
		"grant removed":   {ungranted, identity.ErrNotYours},
		"scope removed":   {unscoped, identity.ErrMissingScope},
		"tool changed":    {moved, command.ErrPolicyChanged},
		"tool is no more": {withdrawn, command.ErrPolicyChanged},
	} {
		t.Run(name, func(t *testing.T) {
			given(t, prepare).when(confirmUnder(c.authority)).thenRefused(c.want, command.Prepared)
		})
	}
	given(t, prepare).when(confirmUnder(tuned)).then(command.Confirmed, command.TypeConfirmed)
}

func TestAServiceIdentityCannotConfirm(t *testing.T) {
	service, intent := *patient, confirm
	service.UserRef, intent.By = uuid.Nil, &service
	given(t, prepare).when(intent).thenRefused(identity.ErrUserRequired, command.Prepared)
}

func TestConfirmAndRejectExcludeEachOther(t *testing.T) {
	given(t, prepare).when(reject).then(command.Rejected, command.TypeRejected).
		when(reject).then(command.Rejected).
		after(time.Hour).when(confirm).thenNotPending(command.Rejected)
	given(t, prepare, confirm).when(reject).thenNotPending(command.Confirmed)
}

func TestExpiryIsRecordedEvenAsItRefuses(t *testing.T) {
	given(t, prepare).after(confirmWithin-1).when(confirm).then(command.Confirmed, command.TypeConfirmed)
	given(t, prepare).after(confirmWithin).
		when(confirm).thenRefused(command.ErrExpired, command.Expired, command.TypeExpired).
		when(reject).thenRefused(command.ErrExpired, command.Expired).
		after(-time.Hour).when(confirm).thenRefused(command.ErrExpired, command.Expired)
}

func TestACommandThatDoesNotExistIsNotPending(t *testing.T) {
	for _, intent := range []command.Intent{confirm, reject, resolve(true)} {
		given(t).when(intent).thenNotPending(command.None)
	}
}

func TestOnlyItsPreparerOwnsACommand(t *testing.T) {
	prepared := given(t, prepare)
	if !prepared.OwnedBy(patient) || command.New(origin).OwnedBy(patient) {
		t.Error("a command must be its preparer's once it exists, and not before")
	}
	for name, change := range map[string]func(*identity.Principal){
		"tenant":  func(p *identity.Principal) { p.Tenant = "other" },
		"client":  func(p *identity.Principal) { p.Client = "other" },
		"user":    func(p *identity.Principal) { p.UserRef = uuid.UUID{9} },
		"subject": func(p *identity.Principal) { p.SubjectRef = uuid.UUID{9} },
	} {
		stranger := *patient
		if change(&stranger); prepared.OwnedBy(&stranger) {
			t.Errorf("another %s owns the command", name)
		}
	}
}

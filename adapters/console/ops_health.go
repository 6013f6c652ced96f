package console

import "github.com/countersign-engine/countersign/contracts"

var healthPage = newPage[healthView]("ops.html", "ops_health.html")

type healthView struct {
	contracts.Backlog
	Models []contracts.ProviderHealth
}

// modelCondition is a model's health in a word.
type modelCondition struct{ Name, Tone string }

func (healthView) Condition(h contracts.ProviderHealth) modelCondition {
	switch {
	case h.Circuit == "open":
		return modelCondition{"Not being asked", "failed"}
	case h.Circuit == "half-open":
		return modelCondition{"Being tried again", "running"}
	case h.LastCode != "":
		return modelCondition{"Failing", "waiting"}
	case h.LastCalledAt.IsZero():
		return modelCondition{"Not called yet", ""}
	}
	return modelCondition{"Answering", "good"}
}

func (o Operations) health(x *exchange) error {
	backlog, err := o.Reports.Backlog(x.Context(), x.caller)
	if err != nil {
		return err
	}
	models, err := o.Models.Health(x.Context(), x.caller)
	if err != nil {
		return err
	}
	return healthPage.show(x, "Health", healthView{backlog, models.Items})
}

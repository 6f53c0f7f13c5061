package languageview

import (
	"context"
	"strings"

	"flightdeck/manager/roslyn"
	"flightdeck/ui"
)

// addVariantChoice lets the person choose the framework and the configuration for which the editor shows the code.
func (v *assistant) addVariantChoice() {
	show := v.AddStatusText(ui.Muted)
	ui.Watch(v.Surface, v.analysis.Variant, func(chosen roslyn.Variant) {
		show(strings.TrimSpace(chosen.Framework + " " + chosen.Configuration))
	})
	v.Add(ui.Command{ID: "code.variant", Title: "Code: Choose the Framework or Configuration", Run: func() {
		v.Pick(ui.Picker{Placeholder: "Show the code as it compiles for", Search: v.variantItems})
	}})
}

func (v *assistant) variantItems(ctx context.Context, query string) ([]ui.Item, error) {
	all, err := v.analysis.Variants(ctx)
	now := v.analysis.Variant.Get()
	var items []ui.Item
	add := func(label, detail string, variant roslyn.Variant) {
		item := ui.Item{Label: label, Detail: detail, Run: func() {
			v.Host.Go(func(context.Context) error { return v.analysis.ShowVariant(variant) })
		}}
		if variant == now {
			item.Hint = "shown"
		}
		items = append(items, item)
	}
	for _, name := range all.Frameworks {
		add(name, "framework", roslyn.Variant{Framework: name, Configuration: now.Configuration})
	}
	for _, name := range all.Configurations {
		add(name, "configuration", roslyn.Variant{Framework: now.Framework, Configuration: name})
	}
	add("The projects' defaults", "", roslyn.Variant{})
	return ui.Filter(items, query), err
}

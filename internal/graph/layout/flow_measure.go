package layout

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"flightdeck/internal/graph"
)

const (
	stepWidth = 140
	// widestLabel is the width at which a label wraps. Two such boxes still fit side by side in the pane, if it is
	// zoomed out a little.
	widestLabel = 190
	// widestEdgeLabel is the width at which a condition or the label of a case wraps.
	widestEdgeLabel = 170
	stepPadding     = 20
	diamondSize     = 28
	exitSize        = 18
	noteGap         = 10
	rowGap          = 28
	// turnGap is the distance between a step and a line that turns above or below it.
	turnGap = 15
)

// measure gives a step its text and size. isRepeated says that another step has the same label.
func (p pen) measure(s *step, isRepeated bool) {
	switch {
	case s.junction():
		if s.Construct != "" {
			s.note = p.shortNote(s.Label)
		}
		return
	case s.Kind == graph.Branch:
		s.width, s.height = diamondSize, diamondSize
		return
	case s.Kind == graph.Exit:
		s.width, s.height = exitSize, exitSize
		if len(s.in) > 0 {
			s.note = p.shortNote(s.in[0].Returns)
		}
		return
	case s.Folded > 0:
		s.caption = "in " + Count(s.Folded, "step")
	case (s.Kind == graph.Call || s.Kind == graph.Await) && (s.Changes || isRepeated) && s.Construct != "route":
		s.caption = p.arguments(s.Node)
	case s.Kind == graph.Cause && s.File != "":
		s.caption = fmt.Sprintf("%s · %s:%d", s.Construct, path.Base(s.File), s.Line)
	}
	label := s.Label
	if name, _, found := strings.Cut(label, "("); found && s.Kind == graph.Entry &&
		p.font.Width(label, labelStyle) > widestLabel {
		label = name + "(…)" // hovering shows the whole signature
	}
	if short := strings.TrimSuffix(label, "Exception"); (s.Kind == graph.Throw || s.Kind == graph.Catch) &&
		p.font.Width(label, labelStyle) > widestLabel && !strings.HasSuffix(short, " ") {
		label = cmp.Or(short, label)
	}
	s.lines, s.note = p.font.Wrap(label, labelStyle, widestLabel), cmp.Or(s.note, mark(s.Node))
	width := p.font.Width(s.caption, noteStyle)
	for _, condition := range s.Conditions {
		s.conditions = append(s.conditions, p.shortened("› "+condition, widestLabel, 2)...)
	}
	for _, line := range s.conditions {
		width = max(width, p.font.Width(line, noteStyle))
	}
	for _, line := range s.lines {
		width = max(width, p.font.Width(line, labelStyle))
	}
	s.width = max(stepWidth, 2*math.Ceil(width/2+stepPadding))
	s.height = boxHeight + float64(len(s.lines)-1)*labelStyle.Height() + float64(len(s.conditions))*noteStyle.Height()
	if s.caption != "" {
		s.height += noteStyle.Height()
	}
}

// mark returns the word beside a box, which adds what the label does not say.
func mark(n graph.Node) string {
	marked := []string{graph.Await, graph.Throw, graph.Catch, graph.Yield}
	switch {
	case slices.Contains(marked, n.Kind) && !strings.HasPrefix(strings.TrimPrefix(n.Label, "re"), n.Kind):
		return n.Kind
	case len(n.Implementations) > 1:
		return fmt.Sprintf("1 of %d", len(n.Implementations))
	}
	return ""
}

func (p pen) noteWidth(s *step) float64 {
	if s.note == "" {
		return 0
	}
	return noteGap + p.font.Width(s.note, noteStyle)
}

// label writes a link's label above a level and to the right of a lane. It returns the room that the label needs there.
func (t *tracks) label(l *link, at turn) float64 {
	text := l.Label
	isFirst := !slices.ContainsFunc(l.from.out, func(other *link) bool { return other.lines != nil })
	if l.from.Kind == graph.Branch && (isFirst || l.from.Construct == graph.ConstructTry) {
		text = l.Condition(l.from.Node)
	}
	lines := t.shortened(text, widestEdgeLabel, 3)
	if text == "" || l.Kind == graph.Cause {
		return 0
	}
	l.lines, l.labelAt = lines, at
	height := float64(len(lines)) * noteStyle.Height()
	if at.level == middle {
		at.step.lift = max(at.step.lift, height-diamondSize/2-turnGap/2)
	} else {
		at.step.labelAbove = max(at.step.labelAbove, height)
	}
	var width float64
	for _, line := range lines {
		width = max(width, t.font.Width(line, noteStyle))
	}
	return labelInset + width + noteGap
}

// stack assigns each step its vertical position. The top of the first step is at 0.
func stack(steps []*step) {
	for i, s := range steps {
		s.y = s.height / 2
		if i == 0 {
			continue
		}
		previous := steps[i-1]
		gap, needed := float64(rowGap), turnGap+s.labelAbove+s.lift
		if s.junction() || previous.junction() {
			gap = turnGap + 8
		}
		for _, turns := range []bool{previous.turnBelow, s.turnAbove ||
			s.labelAbove+s.lift > 0, s.junction() && s.note != ""} {
			if turns {
				needed += turnGap
			}
		}
		if previous.turnBelow && !s.junction() {
			needed += turnGap / 2
		}
		if s.Parent != previous.Parent {
			needed, gap = needed+turnGap/2, gap+turnGap/2
		}
		s.y += previous.y + previous.height/2 + math.Ceil(max(gap, needed))
	}
}

func (t turn) y() float64 {
	switch t.level {
	case above:
		return t.step.y - t.step.height/2 - turnGap - t.step.lift
	case below:
		return t.step.y + t.step.height/2 + turnGap
	default:
		return t.step.y
	}
}

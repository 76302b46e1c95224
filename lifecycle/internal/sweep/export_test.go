package sweep

// Guard lets a property ask the guard about a step that the rules would not take.
var Guard = guard

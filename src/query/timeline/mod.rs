commands! { "TimelineCommands": }

//! The readers' messages name options as the API does. A terminal's user needs the flags.

/// Files have fields of these names too, so "`severity` is …" speaks of a record.
const ALSO_FIELDS: [&str; 3] = ["signature", "severity", "from"];

/// Each option's name in the API, and its flag.
pub struct Flags(Vec<(String, String)>);

impl Flags {
    pub fn of<Options: clap::Args>() -> Self {
        let command = Options::augment_args(clap::Command::new(""));
        let pairs = command.get_arguments().filter_map(|argument| {
            let flag = argument.get_long()?;
            // These prefixes only keep a topology's flag apart from the reports' of the same name.
            let name = flag.trim_start_matches("edge-").trim_start_matches("topology-");
            Some((name.replace('-', "_"), format!("--{flag}")))
        });
        Self(pairs.collect())
    }

    /// Turns "`host_field`" into "`--host-field`", and "set format=zeek" into "set --format=zeek".
    pub fn reword(&self, message: &str) -> String {
        self.0.iter().fold(message.to_owned(), |message, (name, flag)| {
            if ALSO_FIELDS.contains(&name.as_str()) && message.contains(&format!("`{name}` is ")) {
                return message;
            }
            message
                .replace(&format!("`{name}`"), &format!("`{flag}`"))
                .replace(&format!("set {name}="), &format!("set {flag}="))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Flags;
    use crate::formats::{ReportOptions, TopologyOptions};

    #[test]
    fn an_option_becomes_the_flag_for_its_kind_of_file() {
        let message = "`target` is missing; try `target_field`, or set format=zeek";
        assert_eq!(
            Flags::of::<TopologyOptions>().reword(message),
            "`target` is missing; try `--edge-target-field`, or set --topology-format=zeek"
        );
        assert_eq!(
            Flags::of::<ReportOptions>().reword(message),
            "`target` is missing; try `--target-field`, or set --format=zeek"
        );
    }

    #[test]
    fn a_field_of_the_file_keeps_its_name_though_an_option_shares_it() {
        let flags = Flags::of::<ReportOptions>();
        assert_eq!(flags.reword("`severity` is \"dire\""), "`severity` is \"dire\"");
        assert_eq!(flags.reword("less severe than `severity`"), "less severe than `--severity`");
    }
}

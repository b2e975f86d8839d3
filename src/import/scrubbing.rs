//! Writes a file again, in its own format, without the program's data. `docs/privacy.md` says what that is.

use std::io;
use std::rc::Rc;

use super::codec::copy::CleanCopy;
use super::codec::json::PrivateMembers;
use super::{Format, LoadOptions, Recording, dotnet, jvm, perfetto, unreal, v8};
use crate::base::error::{Error, ErrorKind, Result};
use crate::source::{Input, Member, Spool};

/// Makes room for the cleaned copy of a file.
pub type NewCopy = Rc<dyn Fn(&Member) -> io::Result<Rc<dyn Spool>>>;

#[derive(Clone, Default)]
pub enum Privacy {
    #[default]
    WithValues,
    /// The trace is what the cleaned copies would give.
    WithoutValues,
    /// The cleaned copies are written. The trace only lists the files and their warnings.
    Scrub(NewCopy),
}

/// Their scrubbers read the file only once.
pub(super) const READ_ONCE: [&str; 3] = ["heapsnapshot", "jfr", "perfetto"];

/// They record no values, and may hold bytes that look like a private member.
const NOT_JSON: [&str; 4] = ["mlpd", "gcdump", "pprof", "script"];

/// What must be alike in all files of one trace, so that they can still be compared.
#[derive(Default)]
pub(super) struct Scrubber {
    pseudonyms: v8::Pseudonyms,
    /// What to read in place of each file.
    pub cleaned: Vec<Member>,
}

impl Scrubber {
    /// What this adds to `out` is of no further use.
    pub async fn clean(
        &mut self,
        (member, format): (&Member, &Format),
        options: &LoadOptions,
        input: &mut Input,
        out: &mut Recording<'_>,
    ) -> Result<()> {
        let create = || match &options.privacy {
            Privacy::Scrub(new_copy) => new_copy(member),
            _ => (options.new_spool)(),
        };
        // The values of such a dump are only ever read on demand, so they can be withheld without a copy.
        if format.name == "hprof" && matches!(options.privacy, Privacy::WithoutValues) {
            self.cleaned.push(member.clone());
            return Ok(());
        }
        let mut copy = CleanCopy::new(&create);
        self.scrub(format, matches!(options.privacy, Privacy::Scrub(_)), input, out, &mut copy).await?;
        let mut cleaned = Member::new(member.name.clone(), copy.finish()?);
        (cleaned.modified_ms, cleaned.is_contained) = (member.modified_ms, member.is_contained);
        self.cleaned.push(cleaned);
        Ok(())
    }

    async fn scrub(
        &mut self,
        format: &Format,
        is_passed_on: bool,
        input: &mut Input,
        out: &mut Recording<'_>,
        copy: &mut CleanCopy<'_>,
    ) -> Result<()> {
        match format.name {
            "heapsnapshot" => v8::scrub(input, out, &mut self.pseudonyms, copy).await?,
            "hprof" => jvm::scrub_dump(input, out, copy).await?,
            "jfr" => jvm::scrub_recording(input, out, copy).await?,
            "perfetto" => perfetto::scrub(input, out, copy).await,
            "utrace" => {
                let command_line = command_line(format, input, out).await?;
                copy.masker.add_text("", &command_line);
                unreal::scrub(input, out, copy).await?;
            }
            "nettrace" => {
                let command_line = command_line(format, input, out).await?;
                let (program, arguments) = dotnet::split_command_line(&command_line);
                copy.masker.add_text(program, arguments);
                copy_rest(input, out, copy, None).await;
            }
            _ => {
                // Only reading tells a recording from the settings beside it, or what a log holds. Another load that
                // follows would pass over the former too.
                if is_passed_on || format.revisits || format.name == jvm::REFERENCE_LOG {
                    let start = input.offset();
                    read_first(format, input, out).await?;
                    input.restart_at(start);
                }
                match out.info.format {
                    jvm::REFERENCE_LOG => jvm::write_tables(std::mem::take(out.heaps).tables(), copy),
                    name if NOT_JSON.contains(&name) => copy_rest(input, out, copy, None).await,
                    _ => copy_rest(input, out, copy, Some(PrivateMembers::default())).await,
                }
            }
        }
        match out.out_of_memory {
            true => {
                Err(Error::new(ErrorKind::Limit, "it does not fit into the memory budget, so it cannot be cleaned"))
            }
            false => Ok(()),
        }
    }
}

async fn read_first(format: &Format, input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let pace = out.pace.clone();
    out.pace = pace.part(0.0, 0.7);
    (format.read)(input, out).await?;
    // What follows the recording is spooled too, so that the file can be read again.
    while out.more(input).await {
        input.consume(input.window().len());
    }
    out.pace = pace.part(0.7, 1.0);
    Ok(())
}

/// Reads the whole file for it, and goes back to the start.
async fn command_line(format: &Format, input: &mut Input, out: &mut Recording<'_>) -> Result<String> {
    read_first(format, input, out).await?;
    input.restart_at(0);
    let fact = out.info.facts.iter().find(|(name, _)| name == "Command line");
    Ok(fact.map(|(_, text)| text.clone()).unwrap_or_default())
}

async fn copy_rest(
    input: &mut Input,
    out: &mut Recording<'_>,
    copy: &mut CleanCopy<'_>,
    mut members: Option<PrivateMembers>,
) {
    while out.more(input).await {
        let mut bytes = input.window().to_vec();
        input.consume(bytes.len());
        members.iter_mut().for_each(|members| members.mask(&mut bytes));
        copy.write(&bytes);
    }
}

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

/// Their own scrubbers read the file several times.
pub(super) const READ_AGAIN: [&str; 2] = ["nettrace", "utrace"];

/// They record no values, and must not be taken for text.
const OTHER_BINARY: [&str; 3] = ["mlpd", "gcdump", "pprof"];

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
        self.scrub(format, input, out, &mut copy).await?;
        let mut cleaned = Member::new(member.name.clone(), copy.finish()?);
        (cleaned.modified_ms, cleaned.is_contained) = (member.modified_ms, member.is_contained);
        self.cleaned.push(cleaned);
        Ok(())
    }

    async fn scrub(
        &mut self,
        format: &Format,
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
            name if OTHER_BINARY.contains(&name) => copy_rest(input, out, copy, None).await,
            // Only reading tells whether a log holds a trace, reference tables or nothing.
            name if name == jvm::REFERENCE_LOG || format.revisits => {
                let start = input.offset();
                read_first(format, input, out).await?;
                if out.info.format == jvm::REFERENCE_LOG {
                    jvm::write_tables(out.heaps.tables(), copy);
                } else {
                    input.restart_at(start);
                    copy_rest(input, out, copy, Some(PrivateMembers::default())).await;
                }
            }
            "script" => copy_rest(input, out, copy, None).await,
            _ => copy_rest(input, out, copy, Some(PrivateMembers::default())).await,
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

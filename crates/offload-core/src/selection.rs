//! Which devices are listed, and in what order: `olxInit`'s backends and `OFFLOAD_DEVICES`.

use crate::device::{Device, LazyBackend};
use crate::{Handle, Runtime};
use offload_hal::{Backend, Error, Family, Result, env, error};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

const VARIABLE: &str = "OFFLOAD_DEVICES";

/// The items of `OFFLOAD_DEVICES`, if it is set.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Selection(Option<Vec<Choice>>);

/// The devices of the families that go by a name, or one of them.
#[derive(Debug, PartialEq, Eq)]
struct Choice {
    name: &'static str,
    index: Option<usize>,
}

impl Selection {
    pub fn from_environment(backends: &[&Backend]) -> Result<Self> {
        let mut names = Vec::new();
        for &name in backends.iter().flat_map(|it| it.families).flat_map(|family| family.names) {
            names.retain(|&earlier| earlier != name);
            names.push(name);
        }
        let parse = |text: String| text.split(',').map(|it| Choice::parse(it, &names)).collect();
        env::value(VARIABLE).map(parse).transpose().map(Self)
    }

    /// Whether any device of that family may be listed.
    pub fn admits(&self, family: &Family) -> bool {
        self.0.as_ref().is_none_or(|choices| choices.iter().any(|it| it.includes(family)))
    }
}

impl Choice {
    fn parse(item: &str, names: &[&'static str]) -> Result<Self> {
        let (word, index) = item.split_once(':').map_or((item, None), |it| (it.0, Some(it.1)));
        let name = names.iter().find(|name| word.trim().eq_ignore_ascii_case(name));
        match (name, index.map(|index| index.trim().parse()).transpose()) {
            (Some(name), Ok(index)) => Ok(Self { name, index }),
            _ => Err(error!(
                InvalidValue,
                "has the item {item:?}; expected one of {}, alone or with an index as in {}:1",
                names.join(", "),
                names[0]
            )
            .about(VARIABLE)),
        }
    }

    fn includes(&self, family: &Family) -> bool {
        family.names.contains(&self.name)
    }

    fn missing(&self, index: usize, count: usize) -> Error {
        let name = self.name;
        match count {
            0 => error!(InvalidValue, "asks for {name}:{index}, but there is no {name} device"),
            1 => error!(InvalidValue, "asks for {name}:{index}; expected {name}:0"),
            _ => error!(
                InvalidValue,
                "asks for {name}:{index}; expected {name}:0 to {name}:{}",
                count - 1
            ),
        }
        .about(VARIABLE)
    }
}

impl Runtime {
    /// Adds to the backends that may start.
    pub(crate) fn choose_backends(&self, chosen: &dyn Fn(&Family) -> bool) {
        let backends = self.backends.iter().filter(|it| it.descriptor.families.iter().any(chosen));
        backends.chain(self.backends.last()).for_each(|it| it.is_chosen.store(true, Relaxed));
    }

    fn selection(&self) -> Result<&Selection> {
        self.selection.as_ref().map_err(Clone::clone)
    }

    fn may_start(&self, backend: &LazyBackend) -> Result<bool> {
        let (selection, families) = (self.selection()?, backend.descriptor.families);
        let has_host = self.backends.last().is_some_and(|last| std::ptr::eq(last, backend));
        let wanted = has_host || families.iter().any(|family| selection.admits(family));
        Ok(wanted && backend.is_chosen.load(Relaxed))
    }

    /// The platforms of the backend at `index`, which this starts. `None` is past the last backend.
    pub fn platforms_of(&self, index: usize) -> Result<Option<Vec<Handle>>> {
        let Some(backend) = self.backends.get(index) else { return Ok(None) };
        let all = if self.may_start(backend)? { backend.start(self.selection()?)? } else { &[] };
        Ok(Some(all.iter().map(|platform| platform.handle).collect()))
    }

    /// One part of the list of devices, starting only the backends that it needs. `None` is past
    /// the last part.
    pub fn devices_of(&self, part: usize) -> Result<Option<Vec<Handle>>> {
        let devices = match (&self.selection()?.0, self.backends.get(part)) {
            (None, Some(backend)) => self.handles(backend, |_| true)?,
            // All at once, so that a mistake is reported before any device is used.
            (Some(choices), _) if part == 0 => self.chosen_devices(choices)?,
            _ => return Ok(None),
        };
        self.report_started(&devices);
        Ok(Some(devices))
    }

    fn handles(
        &self,
        backend: &LazyBackend,
        wanted: impl Fn(&Family) -> bool,
    ) -> Result<Vec<Handle>> {
        let all = if self.may_start(backend)? { backend.start(self.selection()?)? } else { &[] };
        let platforms = all.iter().filter(|platform| wanted(platform.info.family));
        Ok(platforms.flat_map(|it| &it.devices).map(|device| device.handle).collect())
    }

    fn chosen_devices(&self, choices: &[Choice]) -> Result<Vec<Handle>> {
        let (host, mut listed) = (self.host()?.handle, Vec::new());
        for choice in choices {
            let mut family = Vec::new();
            for backend in &self.backends {
                family.extend(self.handles(backend, |it| choice.includes(it))?);
            }
            if let Some(index) = choice.index {
                family =
                    vec![*family.get(index).ok_or_else(|| choice.missing(index, family.len()))?];
            }
            family.retain(|device| *device != host && !listed.contains(device));
            listed.extend(family);
        }
        listed.push(host);
        Ok(listed)
    }

    /// The host device.
    pub fn host_device(&self) -> Result<Handle> {
        let host = self.host()?.handle;
        self.report_started(&[host]);
        Ok(host)
    }

    pub(crate) fn host(&self) -> Result<&Arc<Device>> {
        let selection = self.selection()?;
        let platforms = self.backends.last().map(|backend| backend.start(selection)).transpose()?;
        let host = platforms.and_then(|all| all.last()?.devices.last());
        host.ok_or_else(|| error!(Unknown, "no backend provides the host device"))
    }
}

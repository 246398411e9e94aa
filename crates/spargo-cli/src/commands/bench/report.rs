//! A benchmark's results, as a table that grows line by line or as JSON.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::{Value, json};
use spargo::Dtype;
use spargo_bench::{Arena, Chart, Measurement};

use crate::terminal::inert;

pub struct Report {
    as_json: bool,
    setting: Value,
    bandwidth: f64,
    results: Vec<Value>,
    chart: Chart,
    /// Each case's ratios, in order of first appearance.
    ratios: Vec<(String, Vec<f64>)>,
}

impl Report {
    /// Measures the device's bandwidth, and prints the table's head.
    pub fn begin(arena: &Arena, as_json: bool) -> Result<Self> {
        let device = &arena.device;
        let hardware = device.as_gpu().map_or_else(processor, |gpu| gpu.info().name.clone());
        let peer = arena.peer();
        let bandwidth = spargo_bench::bandwidth(device)?;
        let setting = json!({"device": device.to_string(), "hardware": hardware, "peer": peer, "bytes_per_second": bandwidth});
        let chart = Chart::new(format!(
            "Times as fast as {}, on {hardware}",
            peer.as_deref().unwrap_or_default()
        ));
        let report =
            Self { as_json, setting, bandwidth, results: Vec::new(), chart, ratios: Vec::new() };

        let beside = peer.map_or(String::new(), |peer| format!(", beside {peer}"));
        report.print(format!(
            "{hardware} ({device}), which copies {:.0} GB/s{beside}\n",
            bandwidth / 1e9
        ))?;
        report.line(
            ["matrix", "type", "entries", "case", "µs", "bandwidth", "peer µs", "ratio", ""]
                .map(String::from),
        )?;
        Ok(report)
    }

    pub fn add(
        &mut self,
        matrix: &str,
        dtype: Dtype,
        entries: usize,
        measurements: Vec<Measurement>,
    ) -> Result<()> {
        for measurement in measurements {
            let ratio = measurement.ratio();
            let Measurement { case, seconds, bytes, peer_seconds, remark, details } = measurement;
            let share = bytes as f64 / seconds / self.bandwidth;
            let microseconds = |seconds: f64| format!("{:.1}", seconds * 1e6);
            self.line([
                matrix.escape_debug().to_string(),
                dtype.to_string(),
                entries.to_string(),
                case.clone(),
                microseconds(seconds),
                format!("{:.0}%", share * 100.0),
                peer_seconds.map_or("-".into(), microseconds),
                ratio.map_or("-".into(), |ratio| format!("{ratio:.2}")),
                remark,
            ])?;

            let mut result = json!({
                "matrix": matrix, "dtype": dtype.to_string(), "entries": entries, "case": case, "seconds": seconds,
                "share_of_bandwidth": share, "peer_seconds": peer_seconds, "ratio": ratio,
            });
            details.into_iter().for_each(|(name, value)| result[name] = value);
            self.results.push(result);
            ratio.into_iter().for_each(|ratio| {
                self.chart.add(&inert(matrix), format!("{dtype}, {case}"), ratio)
            });
            match self.ratios.iter_mut().find(|known| known.0 == case) {
                Some(known) => known.1.extend(ratio),
                None => self.ratios.push((case, ratio.into_iter().collect())),
            }
        }
        Ok(())
    }

    /// Prints the summary or the JSON, and gives the ratios to draw.
    pub fn end(mut self) -> Result<Chart> {
        let mut summary = Vec::new();
        self.print(String::new())?;
        for (case, ratios) in self.ratios.iter().filter(|(_, ratios)| !ratios.is_empty()) {
            let mean =
                (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
            let lowest = ratios.iter().copied().fold(f64::INFINITY, f64::min);
            self.print(format!("{case}: geometric mean {mean:.2}, lowest {lowest:.2}"))?;
            summary.push(json!({"case": case, "geometric_mean": mean, "lowest": lowest}));
        }
        if self.as_json {
            self.setting["results"] = self.results.into();
            self.setting["summary"] = summary.into();
            writeln!(io::stdout(), "{:#}", self.setting)?;
        }
        Ok(self.chart)
    }

    fn line(
        &self,
        [matrix, dtype, entries, case, time, share, peer, ratio, remark]: [String; 9],
    ) -> Result<()> {
        self.print(format!("{matrix:<12} {dtype:<4} {entries:>10}  {case:<12} {time:>9} {share:>9} {peer:>9} {ratio:>6}  {remark}"))
    }

    fn print(&self, text: String) -> Result<()> {
        if !self.as_json {
            writeln!(io::stdout(), "{}", text.trim_end_matches(' '))?;
        }
        Ok(())
    }
}

fn processor() -> String {
    let description = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = description
        .lines()
        .find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim()));
    format!("{}, {} threads", model.unwrap_or(std::env::consts::ARCH), spargo::num_threads())
}

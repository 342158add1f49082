use offload::{Buffer, Device, Grid, Program, Queue};

const IMAGE: &[u8] = offload::include_image!("saxpy");
const N: u32 = 100_000;

fn main() -> offload::Result<()> {
    let device = Device::for_image(IMAGE)?;
    // SAFETY: the image is our own, and has no constructors or destructors.
    let saxpy = unsafe { Program::load(&device, IMAGE) }?.kernel("saxpy")?;
    let queue = Queue::new(&device)?;

    let input: Vec<f32> = (0..N).map(|i| i as f32).collect();
    let mut output = vec![0f32; input.len()];
    let x = Buffer::zeroed(&device, input.len())?;
    let y = Buffer::zeroed(&device, input.len())?;
    queue.scope(|scope| {
        scope.write(&x, &input)?;
        queue.fill(&y, 1.0)?;
        // SAFETY: these are the kernel's types, and both buffers have N elements.
        unsafe { queue.launch(&saxpy, Grid::covering(N, 256), [&2f32, &x, &y, &N]) }?;
        scope.read(&mut output, &y)
    })?;

    assert!(input.iter().zip(&output).all(|(x, y)| *y == 2.0 * x + 1.0));
    println!("saxpy is correct on {}", device.name()?);
    Ok(())
}

// Each workgroup runs one soup in an arena of 256x256 cells until it settles, and counts its objects.
//
// A lane holds four rows of eight words, and column x is bit x / 8 of word x % 8. The workgroup checks the arena every
// eight generations. It removes any spaceship that has reached the rim, and the ship's path must then stay clear until
// it would have left. When the arena repeats with period 2, its objects are matched against the templates. If a check
// fails, or a cell belongs to no template, the soup is left to the CPU.

struct Job {
    // The number of spaceship templates. They come first.
    ships: u32,
    templates: u32,
}

struct Soup {
    width: u32,
    words: array<u32, 32>,
}

struct Template {
    first_probe: u32,
    probes: u32,
    species: u32,
    cells: u32,
    // The area that must stay clear around a spaceship: left, top, right and bottom, relative to the anchor.
    guard: vec4<i32>,
    displacement: vec2<i32>,
    window: u32,
}

struct Record {
    age: u32,
    soup_cells: u32,
    escaped_count: u32,
    // For each escaped spaceship, one word holds its template and position, and one holds the generation.
    escaped: array<array<u32, 2>, MAX_ESCAPED>,
    counts: array<atomic<u32>, MAX_SPECIES>,
}

struct Lane {
    index: u32,
    soup: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> soups: array<Soup>;
@group(0) @binding(2) var<storage, read> templates: array<Template>;
// A probe has four bytes: x and y relative to the anchor, and the expected states there in two generations.
@group(0) @binding(3) var<storage, read> probes: array<u32>;
// Copies of two generations of each arena, from which any lane can read any cell. The program adds `@coherent` here if
// the device allows that.
@group(0) @binding(4) var<storage, read_write> snapshots: array<u32>;
@group(0) @binding(5) var<storage, read_write> records: array<Record>;

const SIDE = 256;
const PLANE_WORDS = 2048u;
const LAST_GENERATION = 4096u;
// The mask of the first and the last eight columns.
const RIM = 0x80000001u;
// The mask of the columns that can hold the anchor of a spaceship that touches the rim.
const NEAR_RIM = 0xc0000003u;

// Each lane adds these to a sum to report a condition. A byte of the sum is not zero if any lane reported it.
const AT_RIM = 1u;
const CHANGED = 0x100u;
const GUARDING = 0x10000u;
const IN_THE_WAY = 0x1000000u;

var<workgroup> total: atomic<u32>;
var<workgroup> agreed: u32;
var<workgroup> escaped_count: atomic<u32>;
var<workgroup> escaped: array<vec2<u32>, MAX_ESCAPED>;

// Adds up a value from every lane, and returns the total to all of them.
fn sum(lane: Lane, own: u32) -> u32 {
    if own != 0u {
        atomicAdd(&total, own);
    }
    workgroupBarrier();
    if lane.index == 0u {
        agreed = atomicExchange(&total, 0u);
    }
    return workgroupUniformLoad(&agreed);
}

fn soup_word(lane: Lane, row: i32, word: i32) -> u32 {
    let width = i32(max(soups[lane.soup].width, 32u));
    let y = i32(lane.index) * ROWS + row - (SIDE - 1024 / width) / 2;
    var cells = 0u;
    for (var x = word; x < width && y >= 0 && y < 1024 / width; x += 8) {
        let bit = u32(y * width + x);
        cells |= ((soups[lane.soup].words[bit / 32u] >> (bit % 32u)) & 1u) << u32((x + (SIDE - width) / 2) / 8);
    }
    return cells;
}

fn snapshot_index(lane: Lane, phase: u32, plane: u32, y: i32, word: i32) -> u32 {
    return ((lane.soup * 2u + phase) * PLANES + plane) * PLANE_WORDS + u32(word * SIDE + y);
}

fn own_index(lane: Lane, phase: u32, plane: u32, row: i32, word: i32) -> u32 {
    return snapshot_index(lane, phase, plane, i32(lane.index) * ROWS + row, word);
}

// Returns a cell's states in snapshot 0 and in snapshot `last`, one byte each.
fn states_at(lane: Lane, last: u32, x: i32, y: i32) -> u32 {
    if u32(x | y) >= SIDE {
        return 0u;
    }
    let first_state = state_in(snapshot_index(lane, 0u, 0u, y, x & 7), u32(x >> 3u));
    return first_state | state_in(snapshot_index(lane, last, 0u, y, x & 7), u32(x >> 3u)) << 8u;
}

// Returns the template whose anchor is at a cell, or `job.templates` if there is none. It tries the spaceships if
// `last` is 0, and the other templates if `last` is 1.
fn template_at(lane: Lane, last: u32, x: i32, y: i32) -> u32 {
    let before = states_at(lane, last, x - 1, y) | states_at(lane, last, x - 1, y - 1);
    if (before | states_at(lane, last, x, y - 1) | states_at(lane, last, x + 1, y - 1)) != 0u {
        return job.templates;
    }
    for (var index = last * job.ships; index < select(job.ships, job.templates, last == 1u); index++) {
        var probe = templates[index].first_probe;
        let end = probe + templates[index].probes;
        for (; probe < end; probe++) {
            let wanted = i32(probes[probe]);
            if states_at(lane, last, x + extractBits(wanted, 0u, 8u), y + extractBits(wanted, 8u, 8u)) != u32(wanted) >> 16u {
                break;
            }
        }
        if probe == end {
            return index;
        }
    }
    return job.templates;
}

// Counts the objects whose anchors are in a lane's rows: the spaceships near the rim if `last` is 0, and the stationary
// objects if `last` is 1. Returns how many cells they have in snapshot 0.
fn count_objects(lane: Lane, last: u32, generation: u32) -> u32 {
    var counted = 0u;
    for (var place = 0; place < 8 * ROWS; place++) {
        let y = i32(lane.index) * ROWS + place / 8;
        var cells = occupied_in(snapshot_index(lane, 0u, 0u, y, place % 8));
        cells |= occupied_in(snapshot_index(lane, last, 0u, y, place % 8));
        if last == 0u && y >= 16 && y < SIDE - 16 {
            cells &= NEAR_RIM;
        }
        for (; cells != 0u; cells &= cells - 1u) {
            let x = 8 * i32(firstTrailingBit(cells)) + place % 8;
            let found = template_at(lane, last, x, y);
            if found == job.templates {
                continue;
            }
            counted += templates[found].cells;
            atomicAdd(&records[lane.soup].counts[templates[found].species], 1u);
            if last == 0u {
                let slot = min(atomicAdd(&escaped_count, 1u), MAX_ESCAPED - 1u);
                escaped[slot] = vec2(found << 16u | u32(y << 8u | x), generation);
            }
        }
    }
    return counted;
}

// Returns, for each of a lane's rows, a mask of the guard areas of the removed spaceships. A bit stands for eight
// columns.
fn guarded(lane: Lane, generation: u32) -> vec4<u32> {
    var masks = vec4(0u);
    for (var slot = 0u; slot < min(atomicLoad(&escaped_count), MAX_ESCAPED); slot++) {
        let ship = templates[escaped[slot].x >> 16u];
        let windows = i32((generation - escaped[slot].y) / ship.window);
        let anchor = vec2<i32>(vec2(escaped[slot].x, escaped[slot].x >> 8u) & vec2(255u)) + windows * ship.displacement;
        let area = ship.guard + anchor.xyxy;
        let columns = column_mask(0, area.x >> 3u, (area.z + 7) >> 3u);
        let rows = vec4(0, 1, 2, 3) + i32(lane.index) * ROWS;
        masks |= columns * vec4<u32>(rows >= vec4(area.y)) * vec4<u32>(rows < vec4(area.w));
    }
    return masks;
}

fn touches_rim(lane: Lane) -> bool {
    let rim = select(RIM, 0xffffffffu, lane.index < 2u || lane.index >= WORKGROUP - 2u);
    return any((occupied() & vec4(rim)) != vec4(0u));
}

fn wait_for_snapshots() {
    storageBarrier();
    workgroupBarrier();
}

// Returns a generation by which the soup has settled, or 0 if the CPU must run it.
fn run(lane: Lane) -> u32 {
    var last_digest = 0u;
    // Whether the last eight generations seem to have changed nothing.
    var may_have_settled = false;
    for (var generation = 1u; generation <= LAST_GENERATION; generation++) {
        advance(lane, generation - 1u);
        if may_have_settled && generation % 8u == 1u {
            take_snapshot(lane, 1u);
        }
        if may_have_settled && generation % 8u == 2u {
            wait_for_snapshots();
            if sum(lane, u32(differs_from_snapshot(lane))) == 0u {
                let uncounted = sum(lane, population() - count_objects(lane, 1u, generation));
                return select(0u, generation, uncounted == 0u);
            }
        }
        if generation % 8u != 0u {
            continue;
        }
        let masks = guarded(lane, generation);
        let is_in_the_way = any((occupied() & masks) != vec4(0u));
        let own_digest = digest();
        let votes = sum(
            lane,
            AT_RIM * u32(touches_rim(lane)) + CHANGED * u32(own_digest != last_digest)
                + GUARDING * u32(any(masks != vec4(0u))) + IN_THE_WAY * u32(is_in_the_way),
        );
        last_digest = own_digest;
        may_have_settled = votes == 0u;
        if votes >= IN_THE_WAY {
            return 0u;
        }
        if may_have_settled || votes % CHANGED != 0u {
            take_snapshot(lane, 0u);
        }
        if votes % CHANGED != 0u {
            wait_for_snapshots();
            let ship_cells = count_objects(lane, 0u, generation);
            workgroupBarrier();
            // The guard areas must have held only the spaceships' own cells, and no other cell may be at the rim.
            let cleared = clear(guarded(lane, generation));
            let is_stuck = touches_rim(lane) || atomicLoad(&escaped_count) > MAX_ESCAPED;
            if sum(lane, ship_cells - cleared + IN_THE_WAY * u32(is_stuck)) != 0u {
                return 0u;
            }
        }
    }
    return 0u;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let lane = Lane(index, workgroup.x);
    if index == 0u {
        atomicStore(&total, 0u);
        atomicStore(&escaped_count, 0u);
    }
    workgroupBarrier();
    load_soup(lane);
    let soup_cells = sum(lane, population());
    var age = 0u;
    if soup_cells != 0u {
        age = run(lane);
    }
    if index == 0u {
        records[lane.soup].age = age;
        records[lane.soup].soup_cells = soup_cells;
        records[lane.soup].escaped_count = atomicLoad(&escaped_count);
    }
    if index < MAX_ESCAPED {
        records[lane.soup].escaped[index] = array(escaped[index].x, escaped[index].y);
    }
}

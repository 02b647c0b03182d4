import pytest
from PIL import Image

from bot.files.pictures import load_picture, saved


def test_a_photo_comes_upright_and_shrunk():
    (exif := Image.Exif())[0x0112] = 6  # taken on its side
    assert load_picture(saved(Image.new("RGB", (400, 200)), "JPEG", exif=exif), max_side=100).size == (50, 100)


def test_a_picture_of_too_many_pixels_is_refused():
    with pytest.raises(ValueError, match="larger than 1 megapixel"):
        load_picture(saved(Image.new("1", (1001, 1000)), "PNG"), max_side=100, max_pixels=10**6)


@pytest.mark.parametrize("data", [b"", b"hello", saved(Image.effect_noise((50, 50), 9), "PNG")[:200]], ids=len)
def test_what_is_damaged_or_no_picture_is_refused(data):
    with pytest.raises(ValueError, match="no PNG, JPEG"):
        load_picture(data, max_side=100)


@pytest.mark.parametrize("mode", ["RGBA", "P", "L"])
def test_a_picture_that_is_shrunk_in_tiles_has_no_seams(mode):
    picture = Image.new("RGB", (1101, 1303), "white").convert(mode)
    small = load_picture(saved(picture, "PNG"), max_side=200)
    assert small.height == 200 and small.getextrema() == ((255, 255),) * 4


def test_a_long_picture_is_never_copied_whole(monkeypatch):
    data, convert, sizes = saved(Image.new("L", (20_000, 500), 255), "PNG"), Image.Image.convert, []

    def noted(picture, *arguments, **options):
        sizes.append(picture.width * picture.height)
        return convert(picture, *arguments, **options)

    monkeypatch.setattr(Image.Image, "convert", noted)
    small = load_picture(data, max_side=1024)
    assert small.width == 1024 and small.getextrema() == ((255, 255),) * 4
    assert max(sizes) < 2_000_000


def test_a_picture_of_too_many_rows_is_refused():
    with pytest.raises(ValueError, match="65,535 pixels a side"):
        load_picture(saved(Image.new("1", (1, 70_000)), "PNG"), max_side=100)


def test_an_icon_is_refused_since_its_size_is_known_only_once_it_is_unpacked():
    with pytest.raises(ValueError, match="no PNG, JPEG"):
        load_picture(saved(Image.new("RGB", (32, 32)), "ICO"), max_side=100)

"""The page at /, in a real browser."""

from browser import MARKUP, chromium_page
from playwright.sync_api import expect
from support import reviews, topics

from l2pg.server import Access

TRANSPARENT = "rgba(0, 0, 0, 0)"


def test_the_page_shows_labels_and_phrases_and_keeps_markup_as_text(client, store):
    store.learn(MARKUP, *reviews("film", 20))
    store.edit_themes("kettles", names=["kettle", "<b>awful</b>:awful"])
    texts = [
        "👍👍 the kettle was really so great, lovely and perfect",
        f"it is awful {MARKUP} and poor",
    ]
    predictions = store.predict(texts, "kettles", explain=True)
    with chromium_page() as (page, urls):
        page.goto(str(client.base_url))
        page.get_by_label("Domain").select_option("kettles")
        assert page.locator("#domain option").all_text_contents()[1:] == [
            "kettles",
            "hotels",
            MARKUP,
        ]
        expect(page.get_by_label("Effort")).to_be_hidden()
        page.get_by_label("Reviews").fill("\n\n  ".join(texts))
        page.get_by_role("button", name="Predict").click()
        cards = page.locator("#results > li")
        cards.first.wait_for()
        for card, text, prediction in zip(cards.all(), texts, predictions, strict=True):
            phrases = sorted(prediction.phrases, key=lambda phrase: phrase.start)
            assert card.locator(".text").text_content() == text
            assert card.locator(".label").text_content() == prediction.label
            assert card.locator("mark").all_text_contents() == [each.text for each in phrases] != []
            said = [f"{name}, {m.label}: {m.text}" for name, m in prediction.aspects.items()]
            assert sorted(card.locator(".mentions li").all_text_contents()) == sorted(said) != []
            shares = [f"{share:.1%}" for share in prediction.probabilities.values()]
            assert card.locator(".share").all_text_contents() == shares
        assert page.locator("main img, main script").count() == 0
        assert all(url.startswith(str(client.base_url)) for url in urls)


def test_the_page_offers_effort_and_says_why_a_review_has_no_prediction(serve, staged):
    with chromium_page() as (page, _):
        page.goto(str(serve(staged).base_url))
        page.get_by_label("Effort").select_option("high")
        page.get_by_label("Reviews").fill("Pésimo servicio\nit is great")
        with page.expect_request("**/predict") as sent:
            page.get_by_role("button", name="Predict").click()
        assert sent.value.post_data_json["effort"] == "high"
        expect(page.locator(".label")).to_have_text(["No prediction: not English", "positive"])
        tally = ["positive: 1 review", "not English: 1 review"]
        expect(page.locator("#tally li")).to_have_text(tally)
        expect(page.get_by_text("No domain was named")).to_be_visible()
        expect(page.get_by_text("tick “Allow any language”")).to_be_visible()
        expect(page.get_by_text("--encoder multilingual")).to_be_visible()
        page.get_by_label("Allow any language").check()
        page.get_by_role("button", name="Predict").click()
        expect(page.locator(".share")).to_have_count(4)
        expect(page.get_by_text("--encoder multilingual")).to_be_hidden()


def test_the_page_asks_for_the_token_and_shows_refusals(serve):
    client = serve(access=Access("right"), texts=1)
    with chromium_page() as (page, urls):

        def submit(label, text, button):
            page.get_by_label(label).fill(text)
            page.get_by_role("button", name=button).click()

        page.goto(str(client.base_url))
        submit("Token", "wrong", "Unlock")
        page.get_by_text("That token is wrong.").wait_for()
        submit("Token", "right", "Unlock")
        page.get_by_label("Token").wait_for(state="hidden")
        submit("Reviews", "it is good\nit is poor", "Predict")
        page.get_by_text("the limit is 1").wait_for()
        submit("Reviews", "it is good", "Predict")
        page.locator("#results > li").wait_for()
        expect(page.get_by_role("alert")).to_be_hidden()
        assert not [url for url in urls if "right" in url]


def ask(page, domain, texts):
    page.get_by_label("Domain").select_option(domain)
    page.get_by_label("Reviews").fill("\n".join(texts))
    page.get_by_role("button", name="Predict").click()
    expect(page.locator("#answerer")).to_contain_text(domain)


def colours(page, selector):
    script = "each => each.map(one => getComputedStyle(one).backgroundColor)"
    return page.locator(selector).evaluate_all(script)


def test_the_page_suits_ratings_subjects_and_terms(client, store):
    texts, labels = topics(["kettle", "hotel", "film", "phone", "book", "thumbs", "sign"], 70)
    long = [f"{label}_{'very_long_' * 4}{MARKUP}"[:80] for label in labels]
    store.learn("desk", texts, long, own_labels=True)
    [subject] = store.predict(texts[:1], "desk")
    opinions, tones = reviews("kettle", 30, neutral=True)
    stars = [{"negative": "1", "neutral": "3", "positive": "5"}[tone] for tone in tones]
    store.learn("stars", opinions, stars, own_labels=True)
    store.learn("parts", opinions, tones, terms=["kettle"] * 30)
    with chromium_page() as (page, _):
        page.set_viewport_size({"width": 360, "height": 700})
        page.goto(str(client.base_url))

        ask(page, "desk", texts[:1])
        expect(page.get_by_label("Aspect")).to_be_hidden()
        expect(page.locator(".chance .name")).to_have_count(3)
        assert page.locator(".chance .name").first.text_content() == subject.label
        assert TRANSPARENT not in colours(page, ".bar i, mark")
        name, bar = (page.locator(each).first.bounding_box() for each in (".name", ".bar"))
        assert name["x"] + name["width"] <= bar["x"]
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator("main img, main script").count() == 0

        page.get_by_label("Domain").select_option("stars")
        expect(page.locator("#results > li")).to_have_count(0)
        ask(page, "stars", opinions[:1] * 2)
        [rating] = store.predict(opinions[:1], "stars")
        expect(page.locator("#tally li")).to_have_text([f"Rated {rating.label}: 2 reviews"])
        assert len(set(colours(page, ".bar i")) - {TRANSPARENT}) == 3

        page.get_by_label("Domain").select_option("parts")
        expect(page.get_by_label("Aspect")).to_have_attribute("required", "")
        page.get_by_label("Aspect").fill("kettle")
        page.get_by_role("button", name="Predict").click()
        expect(page.locator("#answerer")).to_have_text("parts, on “kettle”")
        [towards] = store.predict(opinions[:1], "parts", terms=["kettle"])
        shares = [f"{share:.1%}" for share in towards.probabilities.values()]
        expect(page.locator(".share")).to_have_text(shares * 2)
